/** `path` is `folder` or lies under it. Both are absolute and normal; whole path parts are compared. */
export const isInside = (path: string, folder: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');

export const expandHome = (path: string, home: string): string =>
  path === '~' || path.startsWith('~/') ? home + path.slice(1) : path;

/** The short form that a person would write: relative inside the project, with `~` under home. */
export function displayPath(path: string, { project, home }: { project: string; home: string }): string {
  if (path !== project && project !== '/' && project !== home && isInside(path, project)) {
    return path.slice(project.length + 1);
  }
  return home !== '/' && isInside(path, home) ? `~${path.slice(home.length)}` : path;
}

/** The folder itself, then each one above it. */
export function upwardsFrom(folder: string): string[] {
  const folders = [];
  for (let end = folder.length; end > 1; end = folder.lastIndexOf('/', end - 1)) folders.push(folder.slice(0, end));
  return [...folders, '/'];
}

/** Joins without resolving: `..` after a symlink is for the disk to read. */
export const absolute = (path: string, cwd: string): string =>
  path.startsWith('/') ? path : `${cwd === '/' ? '' : cwd}/${path}`;

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
