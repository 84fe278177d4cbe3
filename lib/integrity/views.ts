// The part of a file that is compared, and the other files that it makes run.
import { dirname, resolve } from 'node:path';
import type { Environment } from '../event.ts';
import { isWorthWatching } from '../git/config-keys.ts';
import { git } from '../git/run.ts';
import { expandHome } from '../paths.ts';
import { settingsThatRun } from './host-settings.ts';
import type { Part, Root } from './watched.ts';

export interface Viewer {
  part: Part;
  home: string;
  env: Environment;
}

export interface View {
  /** With none, the file counts as absent. */
  lines: string[];
  names?: Root[];
}

// Logging in again changes these, in some companies every day.
const REGISTRY_LOGIN = /^[^=]*(?:_auth(?:Token)?|_password)\s*=|^\s*npmAuth(?:Token|Ident):/;
const NAMED_SCRIPT = /(?<=[\s"'])(~|\$\{?\w+\}?|\.|)"?(\/[\w./@+-]{1,500}\.(?:sh|bash|zsh|py|[cm]?js|ts|rb))(?![\w.])/g;

async function gitView(path: string, _text: string, { part, home, env }: Viewer): Promise<View> {
  // A mistake in the user's own config would stop git from reading the file that it is asked about.
  const alone = { PATH: env.PATH, GIT_CONFIG_GLOBAL: '/dev/null' };
  const listing = await git('/', ['config', '--file', path, '--list', '--null'], alone);
  const view = { lines: [] as string[], names: [] as Root[] };
  for (const entry of listing.split('\0')) {
    const [key = '', ...rest] = entry.split('\n');
    const value = rest.join('\\n');
    if (isWorthWatching(key)) view.lines.push(`${key} = ${value}`);
    const named = expandHome(value, home);
    if (/^include(?:if\..*)?\.path$/.test(key)) view.names.push({ path: resolve(dirname(path), named), view: 'git' });
    if (key === 'core.hookspath' && value && (named.startsWith('/') || part.kind === 'project')) {
      view.names.push({ path: resolve(part.folder, named), view: 'whole' });
    }
  }
  return view;
}

async function hostView(path: string, text: string, { part, home }: Viewer): Promise<View> {
  const lines = settingsThatRun(path, text);
  const project = part.kind === 'project' ? part.folder : undefined;
  const names = lines
    .filter((line) => /(?:command|bash|args|helper|notify) = /i.test(line))
    .flatMap((line) => [...line.matchAll(NAMED_SCRIPT)])
    .flatMap(([, lead = '', script]): Root[] => {
      const start = /^~|^\$\{?HOME\b/.test(lead)
        ? home
        : /^\.|PROJECT_DIR/.test(lead)
          ? project
          : lead
            ? undefined
            : '';
      return start === undefined ? [] : [{ path: resolve(start + script), view: 'whole' }];
    });
  return { lines, names };
}

const linesOf = (text: string): string[] => text.split(/\r?\n/);

const VIEW_OF = {
  git: gitView,
  host: hostView,
  'package-manager': async (_path: string, text: string) => ({
    lines: linesOf(text).filter((line) => line.trim() && !REGISTRY_LOGIN.test(line)),
  }),
  workspace: async (_path: string, text: string) => (/"tasks"|\\u/.test(text) ? undefined : { lines: [] }),
};

/** Nothing when the whole file is to be compared, as it is when it cannot be parsed. */
export async function viewOf({ path, view }: Root, bytes: Buffer, viewer: Viewer): Promise<View | undefined> {
  if (view === 'whole' || view === 'code') return undefined;
  return VIEW_OF[view](path, new TextDecoder().decode(bytes), viewer).catch(() => undefined);
}
