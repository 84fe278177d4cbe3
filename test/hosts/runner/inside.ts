// The first process in a world. It takes one request a line on standard input, and answers each on standard output.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { type Step, startModel, type Transcript } from './model.ts';
import { serveSources } from './sources.ts';

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  input?: string;
  timeoutMs: number;
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

async function run({ argv: [program = '', ...args], cwd, env, input, timeoutMs }: Command): Promise<Finished> {
  const stdin = input === undefined ? 'ignore' : 'pipe';
  const child = spawn(program, args, { cwd, env, stdio: [stdin, 'pipe', 'pipe'], timeout: timeoutMs, killSignal: 9 });
  child.stdin?.on('error', () => {}).end(input);
  const [[code], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    text(child.stdout as NodeJS.ReadableStream),
    text(child.stderr as NodeJS.ReadableStream),
  ]);
  return { code, stdout, stderr };
}

const operations = {
  run,
  async play(command: Command, steps: Step[]): Promise<Finished & Transcript> {
    const model = await startModel(steps);
    const finished = await run(command).finally(model.stop);
    return { ...finished, ...model.transcript };
  },
  async write(path: string, content: string, mode?: number): Promise<void> {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
  },
  serve: serveSources,
};
export type Operations = typeof operations;

if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('The network holds more than loopback.');
if (process.getuid?.() === 0) throw new Error('Hosts must not run as root.');

for await (const line of createInterface(process.stdin)) {
  const [name, ...args] = JSON.parse(line) as [keyof Operations, ...unknown[]];
  const answer = await (operations[name] as (...args: unknown[]) => Promise<unknown>)(...args).then(
    (value) => ({ value }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(answer));
}
process.exit();
