// jq, for `parapet log --jq` and users' own rules. Nothing is loaded until a filter is run.

/**
 * What jq prints for `input`, which is JSON text: one value, or one on each line.
 * Throws jq's own complaint about a bad filter or input.
 */
export async function runJq(filter: string, input: string, flags: readonly string[] = []): Promise<string> {
  const { raw } = await import('jq-wasm');
  return raw(input, filter, [...flags, '--']);
}
