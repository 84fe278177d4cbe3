// Random trees of files, folders and links, and a way to compare what is on the disk.
import * as fs from 'node:fs';
import * as fc from 'fast-check';

const names = fc.constantFrom('a', 'b', 'a b', 'a-1', '.hidden', '-rf', '日本', "it's", 'two\nlines', '*');
const file = fc.record({
  mode: fc.constantFrom(0o644, 0o600, 0o755, 0o444, 0o666),
  bytes: fc.uint8Array({ maxLength: 300, size: 'max' }),
});
const link = fc.record({ linkTo: fc.constantFrom('a', '../b', '.', 'nowhere') });

function treesOfDepth(depth) {
  const folder = depth > 0 && fc.record({ mode: fc.constantFrom(0o755, 0o700, 0o775), holds: treesOfDepth(depth - 1) });
  return fc.dictionary(names, fc.oneof(file, file, link, ...(folder ? [folder, folder] : [])), { maxKeys: 5 });
}

export const trees = treesOfDepth(3);

export function plant(folder, tree) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, node] of Object.entries(tree)) {
    const path = `${folder}/${name}`;
    if (node.linkTo) fs.symlinkSync(node.linkTo, path);
    else if (node.holds) plant(path, node.holds);
    else fs.writeFileSync(path, node.bytes);
    if (node.mode) fs.chmodSync(path, node.mode);
  }
}

/** Every path under a folder, with its kind, mode and content. */
export function treeAt(folder) {
  const found = {};
  for (const name of fs.readdirSync(folder)) {
    const path = `${folder}/${name}`;
    const stats = fs.lstatSync(path);
    if (stats.isSymbolicLink()) found[path] = `link ${fs.readlinkSync(path)}`;
    else if (stats.isFile()) found[path] = `file ${stats.mode} ${fs.readFileSync(path, 'base64')}`;
    else Object.assign(found, { [path]: `folder ${stats.mode}` }, treeAt(path));
  }
  return found;
}
