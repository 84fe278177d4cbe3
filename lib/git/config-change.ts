import { resolve } from 'node:path';
import type { Invocation } from '../shell/invocation.ts';
import { gitCommandOf } from './command.ts';

export interface ConfigChange {
  /** In lower case. */
  key: string;
  /** Absent when the key is removed. */
  value: string | undefined;
  /** Where the changed file is: `/` stands for the user's or the system's. */
  folder: string;
}

/** What a `git config` on this machine sets or removes, in either of its syntaxes. Nothing if it only reads. */
export function configChangeOf(invocation: Invocation): ConfigChange | undefined {
  const git = gitCommandOf(invocation);
  if (git?.verb !== 'config' || invocation.remote) return undefined;
  const { args } = git;
  if (args.options.some(({ name }) => /^(?:--get|--list|-l$)/.test(name))) return undefined;
  const [first = '', ...rest] = args.operands;
  const hasVerb = !first.includes('.');
  const [key, value] = hasVerb ? rest : args.operands;
  const removes = first === 'unset' || args.has('--unset', '--unset-all');
  if (key === undefined || !(removes || (value !== undefined && (!hasVerb || first === 'set')))) return undefined;
  const folder = args.has('--global', '--system') ? '/' : resolve(git.folder, args.value('-f', '--file') ?? '.');
  return { key: key.toLowerCase(), value: removes ? undefined : value, folder };
}
