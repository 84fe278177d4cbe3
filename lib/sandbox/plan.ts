// What the sandbox lets a command reach, in terms that belong to no operating system.
import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Call } from '../call.ts';
import { makePrivateFolder } from '../files.ts';
import { expandHome, isInside } from '../paths.ts';
import { protectedPlaces } from '../secret-places.ts';
import { shown } from '../text.ts';

/** From the loosest to the strictest. */
const ACCESS = ['write', 'read', 'none'] as const;

export interface Area {
  /** It exists, and holds no symlink. */
  path: string;
  access: (typeof ACCESS)[number];
  folder: boolean;
}

export interface Plan {
  offline: boolean;
  /** Outer ones first: the last area that holds a path decides. Whatever none holds is open. */
  areas: Area[];
}

// Services that would use the network on a command's behalf. A network namespace does not hide their sockets.
const SYSTEM_SOCKETS = ['docker.sock', 'containerd', 'podman', 'dbus', 'systemd/resolve/io.systemd.Resolve'];
const USER_SOCKETS = ['docker.sock', 'podman', 'bus', 'systemd'];

function existing({ disk }: Call, named: string, access: Area['access']): Area[] {
  const path = disk.resolve(named);
  const kind = disk.kindOf(path);
  return kind ? [{ path, access, folder: kind === 'folder' }] : [];
}

function secretAreas(call: Call): Area[] {
  const { disk, places, policy } = call;
  return protectedPlaces(policy).flatMap(({ path, except }) =>
    existing(call, expandHome(path, places.home), 'none').flatMap((hidden) => {
      const spared = except && hidden.folder ? disk.namesIn(hidden.path).filter((name) => except.test(name)) : [];
      const paths = spared.map((name) => `${hidden.path}/${name}`).filter((inner) => disk.kindOf(inner) !== 'link');
      return [hidden, ...paths.flatMap((inner) => existing(call, inner, 'read'))];
    }),
  );
}

function socketAreas(call: Call): Area[] {
  const { XDG_RUNTIME_DIR, SSH_AUTH_SOCK } = call.event.env;
  return [
    ...SYSTEM_SOCKETS.map((name) => `/run/${name}`),
    ...(XDG_RUNTIME_DIR ? USER_SOCKETS.map((name) => `${XDG_RUNTIME_DIR}/${name}`) : []),
    `${call.places.home}/.docker/desktop`,
    SSH_AUTH_SOCK ?? '',
  ].flatMap((path) => (path.startsWith('/') ? existing(call, path, 'none') : []));
}

const outerFirst = (a: Area, b: Area): number =>
  a.path.length - b.path.length || ACCESS.indexOf(a.access) - ACCESS.indexOf(b.access);

/** The policy's folders, without those that change nothing. Only what exists can be mounted, so missing ones are made. */
function listedAreas({ disk, places, policy, rehearsal }: Call): Area[] {
  const toArea = (entry: string, access: Area['access']): Area[] => {
    const named = resolve(places.project, expandHome(entry, places.home));
    const path = disk.resolve(named);
    // A link that a repository supplies must not carry an exception out of it.
    if (access === 'write' && isInside(named, places.project) && !isInside(path, places.project)) return [];
    return [{ path, access, folder: (disk.kindOf(path) ?? 'folder') === 'folder' }];
  };
  const listed = [
    ...policy.sandbox.denyWrite.flatMap((entry) => toArea(entry, 'read')),
    ...policy.sandbox.allowWrite.flatMap((entry) => toArea(entry, 'write')),
  ];
  const areas: Area[] = [];
  for (const area of listed.sort(outerFirst)) {
    const around = areas.findLast(({ path }) => isInside(area.path, path))?.access ?? 'write';
    if (around !== area.access) areas.push(area);
  }
  for (const { path, access } of areas.filter((area) => !disk.kindOf(area.path))) {
    // Any repository may add to `denyWrite`, and must not get to make folders elsewhere that way.
    if (access === 'read' && !isInside(path, places.project))
      throw new Error(`sandbox.denyWrite names ${shown(path)}, which does not exist. Make it, or take it off the list`);
    if (!rehearsal) mkdirSync(path, { recursive: true });
  }
  return areas;
}

/** A command that could rewrite the policy could switch the sandbox off for the next one. */
function ownAreas({ disk, places, rehearsal }: Call): [Area, Area] {
  const state = disk.resolve(places.state);
  if (!rehearsal) makePrivateFolder(`${state}/logs`);
  return [
    { path: state, access: 'read', folder: true },
    { path: disk.resolve(`${state}/logs`), access: 'write', folder: true },
  ];
}

export function planFor(call: Call): Plan {
  const offline = call.policy.network.mode === 'sandbox';
  const [state, logs] = ownAreas(call);
  const fixed = [state, logs, ...secretAreas(call), ...(offline ? socketAreas(call) : [])];
  // Listing a folder inside a hidden one would bring it back into view.
  const closed = [state, ...fixed.filter(({ access }) => access === 'none')];
  const listed = listedAreas(call).filter((area) => !closed.some(({ path }) => isInside(area.path, path)));
  const distinct = new Map([...listed, ...fixed].sort(outerFirst).map((area) => [area.path, area]));
  return { offline, areas: [...distinct.values()] };
}
