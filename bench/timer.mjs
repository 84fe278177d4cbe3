// Starts a program once for each input, and times it. It is a process of its own with nothing loaded,
// because starting a child takes longer the larger the parent is.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const { words, inputs, options } = JSON.parse(readFileSync(0, 'utf8'));
const results = inputs.map((input) => {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(words[0], words.slice(1), { ...options, input, encoding: 'utf8' });
  return { status, stdout, stderr, time: performance.now() - start };
});
console.log(JSON.stringify(results));
