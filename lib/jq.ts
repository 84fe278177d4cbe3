// jq, for `parapet log --jq` and users' own rules. Nothing is loaded until a filter is run.
import type { Context, Script } from 'node:vm';
import type { Jq } from 'jq-wasm/inline';

/** jq is called from a script because only a script can be given a time limit. */
async function load(): Promise<{ jq: Jq; context: Context; script: Script }> {
  const [vm, { loadJq }] = await Promise.all([import('node:vm'), import('jq-wasm/inline')]);
  return { jq: await loadJq(), context: vm.createContext(), script: new vm.Script('run()') };
}

let loading: ReturnType<typeof load> | undefined;

/**
 * What jq prints for `input`, which is JSON text: one value, or one on each line.
 * Throws jq's own complaint about a bad filter or input, or when the time limit is reached.
 */
export async function runJq(
  filter: string,
  input: string,
  flags: readonly string[] = [],
  timeout?: number,
): Promise<string> {
  loading ??= load();
  const { jq, context, script } = await loading;
  context.run = () => jq.raw(input, filter, [...flags, '--']);
  let result: ReturnType<typeof jq.raw>;
  try {
    result = script.runInContext(context, { timeout });
  } catch (error) {
    // An instance that was stopped in mid-run is not used again.
    loading = undefined;
    throw error;
  }
  const { stdout, stderr, exitCode } = result;
  // jq's exit code only tells how the last input went.
  if (exitCode !== 0 || stderr.includes('jq: error')) throw new Error(stderr || `jq exited with ${exitCode}`);
  return stdout;
}
