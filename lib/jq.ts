// jq, for `parapet log --jq` and users' own rules. Nothing is loaded until a filter is run.
import type { Jq } from 'jq-wasm/inline';

let loaded: Jq | undefined;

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
  const { runInNewContext } = await import('node:vm');
  const jq = loaded ?? (await (await import('jq-wasm/inline')).loadJq());
  // An instance that was stopped in mid-run is not used again.
  loaded = undefined;
  const run = () => jq.raw(input, filter, [...flags, '--']);
  const { stdout, stderr, exitCode }: ReturnType<typeof run> = runInNewContext('run()', { run }, { timeout });
  loaded = jq;
  // jq's exit code only tells how the last input went.
  if (exitCode !== 0 || stderr.includes('jq: error')) throw new Error(stderr || `jq exited with ${exitCode}`);
  return stdout;
}
