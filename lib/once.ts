/** Works the value out the first time that it is asked for. */
export function once<Value>(compute: () => Value): () => Value {
  let result: { value: Value } | undefined;
  return () => {
    result ??= { value: compute() };
    return result.value;
  };
}

/** The map's value for the key, worked out the first time. */
export function remembered<Key, Value>(
  cache: Pick<Map<Key, Value>, 'has' | 'get'> & { set(key: Key, value: Value): unknown },
  key: Key,
  compute: () => Value,
): Value {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key) as Value;
}
