// Reads any lockfile from its text. Each parser is loaded when it is first needed.
import { basename } from 'node:path';
import { getDotPath, isValiError } from 'valibot';
import { messageOf, shown } from '../../text.ts';
import { NotScanned } from '../not-scanned.ts';
import type { Locked } from './locked.ts';

export type { Locked };

type Parser = () => Promise<(content: string) => Locked[]>;

const npm: Parser = async () => (await import('./npm.ts')).parseNpmLock;
const poetryOrPdm: Parser = async () => (await import('./python.ts')).parsePoetryOrPdmLock;

const PARSERS = new Map<string, Parser>([
  ['package-lock.json', npm],
  ['npm-shrinkwrap.json', npm],
  // What npm has really put into node_modules.
  ['.package-lock.json', npm],
  ['bun.lock', async () => (await import('./npm.ts')).parseBunLock],
  ['pnpm-lock.yaml', async () => (await import('./yarn-pnpm.ts')).parsePnpmLock],
  ['yarn.lock', async () => (await import('./yarn-pnpm.ts')).parseYarnLock],
  ['uv.lock', async () => (await import('./python.ts')).parseUvLock],
  ['poetry.lock', poetryOrPdm],
  ['pdm.lock', poetryOrPdm],
  ['pylock.toml', async () => (await import('./python.ts')).parsePylock],
  ['Pipfile.lock', async () => (await import('./python.ts')).parsePipfileLock],
  ['Cargo.lock', async () => (await import('./cargo-go.ts')).parseCargoLock],
  ['go.mod', async () => (await import('./cargo-go.ts')).parseGoMod],
  ['go.sum', async () => (await import('./cargo-go.ts')).parseGoSum],
]);

const parserFor = (path: string): Parser | undefined =>
  PARSERS.get(basename(path).replace(/^pylock\.[^.]+\.toml$/, 'pylock.toml'));

export const isLockfile = (path: string): boolean => parserFor(path) !== undefined;

function causeOf(error: unknown): string {
  const field = isValiError(error) ? getDotPath(error.issues[0]) : undefined;
  return `${field ? `${field}: ` : ''}${messageOf(error).split('\n')[0]}`;
}

/** The last part of `path` picks the format. A package may appear more than once. Throws `NotScanned`. */
export async function parseLockfile(path: string, content: string): Promise<Locked[]> {
  try {
    const parse = await parserFor(path)?.();
    if (!parse) throw new Error('its format is not supported');
    if (/^<{7} /m.test(content)) throw new Error('it has an unresolved merge conflict');
    const lines = content.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
    return parse(lines.map((line) => line.trimEnd()).join('\n'));
  } catch (error) {
    throw new NotScanned(`${shown(basename(path))} cannot be read: ${shown(causeOf(error))}`);
  }
}
