// Puts Parapet's entries into a host's hooks file, and takes them out again.
import { isDeepStrictEqual } from 'node:util';
import { tableAt } from '../fields.ts';
import type { HostName } from '../hosts/files.ts';
import type { Draft } from './draft.ts';
import {
  entriesFor,
  launcherInModule,
  launcherOf,
  loadsModule,
  MODULE_MARK,
  moduleFor,
  VERSIONED,
  wiringFile,
} from './entries.ts';
import { add, listAt, remove, valueAt } from './json-file.ts';
import type { JSONPath } from './json-text.ts';

export interface Handler {
  event: string;
  /** Its position among the event's entries, and inside the entry for hosts that group handlers. */
  position: number[];
  /** The whole entry that it is, or is part of. */
  entry: unknown;
  /** Set if it is Parapet's. */
  launcher: string | undefined;
}

/** Everybody's handlers in one file. */
export function handlersIn(draft: Draft, file: string): Handler[] {
  const hooks = valueAt(draft, file, ['hooks']);
  return Object.entries(tableAt(hooks)).flatMap(([event, entries]) =>
    (Array.isArray(entries) ? entries : []).flatMap((entry, index) => {
      const inner: unknown[] | undefined = Array.isArray(entry?.hooks) ? entry.hooks : undefined;
      return (inner ?? [entry]).map((definition, place) => {
        const position = inner ? [index, place] : [index];
        return { event, position, entry, launcher: launcherOf(definition) };
      });
    }),
  );
}

const ownIn = (draft: Draft, file: string): Handler[] => handlersIn(draft, file).filter(({ launcher }) => launcher);

function removeAll(draft: Draft, file: string, handlers: Handler[]): void {
  // From the back, so that the positions of the rest hold.
  for (const { event, position } of handlers.toReversed()) {
    const [index = 0, place] = position;
    const entry: JSONPath = ['hooks', event, index];
    const shared = place !== undefined && listAt(draft, file, [...entry, 'hooks']).length > 1;
    remove(draft, file, shared ? [...entry, 'hooks', place] : entry);
  }
}

/** The launchers that the host's wiring starts: none if it is not wired. */
export function wiredLaunchers(host: HostName, draft: Draft): string[] {
  const file = wiringFile(host, draft.where);
  const found = loadsModule(host)
    ? [launcherInModule(draft.read(file) ?? '')]
    : ownIn(draft, file).map(({ launcher }) => launcher);
  return [...new Set(found)].filter((launcher) => launcher !== undefined);
}

export function addHooks(host: HostName, draft: Draft): void {
  const file = wiringFile(host, draft.where);
  if (loadsModule(host)) {
    draft.edit(file, (text) => {
      if (text?.trim() && !text.includes(MODULE_MARK)) throw new Error('Parapet did not write it');
      return moduleFor(host);
    });
    return;
  }
  if (VERSIONED.has(host) && valueAt(draft, file, ['version']) === undefined) {
    add(draft, file, ['version'], 1);
    draft.ledger.wasEmpty[JSON.stringify([file, ['version']])] = '';
  }
  const wanted = entriesFor(host);
  const current = (handler: Handler): boolean => isDeepStrictEqual(handler.entry, wanted[handler.event]);
  for (const [event, entry] of Object.entries(wanted)) {
    const present = ownIn(draft, file).some((handler) => handler.event === event && current(handler));
    if (!present) add(draft, file, ['hooks', event, -1], entry);
  }
  const stale = ownIn(draft, file).filter((handler) => !current(handler));
  removeAll(draft, file, stale);
}

export function removeHooks(host: HostName, draft: Draft): void {
  const file = wiringFile(host, draft.where);
  if (loadsModule(host)) {
    draft.edit(file, (text) => (text?.includes(MODULE_MARK) ? undefined : text));
    return;
  }
  removeAll(draft, file, ownIn(draft, file));
  const version = JSON.stringify([file, ['version']]);
  // Hooks that were added since need the version too.
  if (version in draft.ledger.wasEmpty && handlersIn(draft, file).length === 0) remove(draft, file, ['version']);
  delete draft.ledger.wasEmpty[version];
}
