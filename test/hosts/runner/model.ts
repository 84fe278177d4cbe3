// A scripted model on loopback. It plays one tool call per request, and records what the host sends back.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Disk } from '../../../lib/disk.ts';
import { until } from '../../support/waiting.ts';
import { type Body, WIRES } from './wires.ts';

export interface Step {
  name: string;
  /** A string is sent as free text, the way patches are. */
  input: Record<string, unknown> | string;
  /** Played to the agent that this call starts, which is known by the call's `prompt`. */
  subagent?: Step[];
  /** The model holds this call back until a file with this ending is in this folder. */
  waitsFor?: { folder: string; ending: string };
}

export interface Played extends Step {
  /** All that the model was sent in return. Missing if the host never came back. */
  read?: string;
  /** From the call leaving the model to its result arriving. */
  ms?: number;
}

export interface Transcript {
  /** All that the model was sent before its first call. */
  opening: string;
  tools: string[];
  calls: Played[];
}

// A world has a network of its own, so this port is free, and settings can name it before the model starts.
const MODEL_PORT = 4100;
export const MODEL_URL = `http://127.0.0.1:${MODEL_PORT}`;

// Requests for a title or a summary offer no more than this, and must not use up a step.
const SIDE_REQUEST_TOOLS = 1;

const stringsOf = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsOf);

export async function startModel(steps: Step[]): Promise<{ transcript: Transcript; stop(): void }> {
  const transcript: Transcript = { opening: '', tools: [], calls: [] };
  const scripts: { cue: string; steps: Step[]; waiting?: { call: Played; since: number } }[] = [
    { cue: '', steps: [...steps] },
  ];

  function next(wire: (typeof WIRES)[number], body: Body, arrived: number): Step | undefined {
    const tools = wire.tools(body);
    if (tools.length <= SIDE_REQUEST_TOOLS) return undefined;
    if (!transcript.opening) Object.assign(transcript, { opening: stringsOf(body).join('\n'), tools });
    const history = wire.history(body);
    const prompt = stringsOf(history[0]).join('\n');
    const script = scripts.findLast(({ cue }) => prompt.includes(cue)) as (typeof scripts)[number];
    if (script.waiting) {
      const read = stringsOf(history.slice(history.findLastIndex(wire.isOwn) + 1)).join('\n');
      Object.assign(script.waiting.call, { read, ms: arrived - script.waiting.since });
    }
    const step = script.steps.shift();
    script.waiting = step && { call: { ...step }, since: performance.now() };
    if (script.waiting) transcript.calls.push(script.waiting.call);
    if (step?.subagent) scripts.push({ cue: (step.input as { prompt: string }).prompt, steps: [...step.subagent] });
    return step;
  }

  const server = createServer(async (request, response) => {
    const wire = WIRES.find(({ path }) => path.test(request.url ?? ''));
    if (!wire || request.method !== 'POST') return response.writeHead(404).end('{}');
    // A host may leave in the middle of a side request.
    const body = (await json(request).catch(() => undefined)) as Body | undefined;
    if (!body) return response.destroy();
    const step = next(wire, body, performance.now());
    const { folder, ending = '' } = step?.waitsFor ?? {};
    if (folder) await until(() => new Disk().namesIn(folder).some((name) => name.endsWith(ending)));
    const events = wire.reply(step, `call_${process.hrtime.bigint()}`, body);
    const frame = (event: Body | string): string =>
      typeof event === 'string'
        ? `data: ${event}\n\n`
        : `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(frame).join(''));
  });
  await once(server.listen(MODEL_PORT, '127.0.0.1'), 'listening');
  return {
    transcript,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
