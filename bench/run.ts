// `npm run bench [-- suite...]` runs every file in suites/, or the ones named.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';

const all = readdirSync(new URL('suites', import.meta.url)).map((name) => name.replace(/\.ts$/, ''));
const chosen = process.argv.slice(2);
console.log(`# Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
for (const name of chosen.length > 0 ? chosen : all) await (await import(`./suites/${name}.ts`)).run();
