import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { readBaseline, writeBaseline } from '../lib/integrity/baseline.ts';
import { appendLine, blocksNewestFirst, logFiles, recordsIn } from '../lib/log-file.ts';
import { shelved } from '../lib/undo/shelf.ts';
import { piecesOf, readSnapshot } from '../lib/undo/snapshot.ts';

const root = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/parapet-killed-`));
after(() => fs.rmSync(root, { recursive: true }));

function savedTexts(shelf) {
  return shelved(shelf)
    .map(readSnapshot)
    .map(({ path, entries: [{ offset, bytes }] }) => Buffer.concat([...piecesOf(path, offset, bytes)]).toString());
}

test('a kill at each change to the disk leaves every log, baseline and snapshot readable, and loses no work', () => {
  const writer = `${root}/writer.mjs`;
  const entryPoints = [fileURLToPath(new URL('support/killed-writer.ts', import.meta.url))];
  buildSync({
    entryPoints,
    outfile: writer,
    bundle: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
  });
  for (let fatal = 1; ; fatal++) {
    const folder = `${root}/${fatal}`;
    const part = { kind: 'machine', folder, roots: [] };
    writeBaseline(folder, part, { files: { '/f': { hash: 'old' } } });
    fs.writeFileSync(`${folder}/file`, 'older');
    const { signal, status, stderr } = spawnSync(process.execPath, [writer, folder, String(fatal)]);
    assert.ok(signal === 'SIGKILL' || status === 0, String(stderr));

    appendLine(`${folder}/log`, '{"n":3}', { maxBytes: 1e6, keep: 9 });
    const blocks = logFiles(`${folder}/log`).flatMap((file) =>
      Array.from(blocksNewestFirst(file), (block) => Buffer.from(block)),
    );
    const logged = blocks.flatMap((block) => [...recordsIn(block)].reverse()).map(({ n }) => n);
    assert.match(logged.join(''), /^(?:1|12)?3$/);
    assert.match(readBaseline(folder, part).files['/f'].hash, /^(?:old|new)$/);
    const state = [fs.readFileSync(`${folder}/file`, 'utf8'), ...savedTexts(`${folder}/shelf`)].join();
    assert.match(state, /^(?:older|newer,older|(?:newer|older),newer,older)$/);

    if (status === 0) return assert.ok(fatal > 20, `only ${fatal} points were tried`);
  }
});
