// Writes a snapshot, a baseline and a log line, and restores, but dies at the nth change that it makes to the disk.
// A write that is hit goes out in part first. Usage: killed-writer <folder> <n>
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { writeBaseline } from '../../lib/integrity/baseline.ts';
import { appendLine } from '../../lib/log-file.ts';
import { entriesUnder } from '../../lib/undo/entries.ts';
import { restore } from '../../lib/undo/restore.ts';
import { readSnapshot, writeSnapshot } from '../../lib/undo/snapshot.ts';
import { runSteps } from '../../lib/undo/steps.ts';

const [folder, fatal] = process.argv.slice(2);
const { writeFileSync } = fs;
let changes = 0;
for (const name of ['writeFileSync', 'renameSync', 'mkdirSync', 'rmSync', 'chmodSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (++changes !== Number(fatal)) return real(...args);
    if (name === 'writeFileSync') real(args[0], args[1].slice(0, args[1].length / 2), args[2]);
    process.kill(process.pid, 'SIGKILL');
  };
}
syncBuiltinESMExports();

for (const n of [1, 2]) appendLine(`${folder}/log`, JSON.stringify({ n }), { maxBytes: 12, keep: 9 });
writeBaseline(folder, { kind: 'machine', folder, roots: [] }, { files: { '/f': { hash: 'new' } } });
const entries = await runSteps(entriesUnder([`${folder}/file`], { bytes: 1e6, entries: 9 }));
const about = { project: folder, cause: 'test', leftOut: { inGit: 0, tooLarge: 0 } };
const saved = await runSteps(writeSnapshot(`${folder}/shelf`, { id: 'one', origin: 'overwrite' }, about, entries));
writeFileSync(`${folder}/file`, 'newer');
await restore(readSnapshot(saved));
