// Given to `node --build-snapshot`: a heap with Parapet loaded, for one-shot calls.
import { runBundle, stampOf } from './bundle.ts';

/** Neither an answer nor a deny, so the launcher drops the snapshot and starts afresh. */
const OUTDATED = 3;

const [, , bundle = '', likely = ''] = process.argv;
const stamp = stampOf(bundle);
const { main } = runBundle(bundle);

void main(['rehearse', likely]).then(() =>
  require('node:v8').startupSnapshot.setDeserializeMainFunction(() => {
    const [, root, ...args] = process.argv;
    if (stampOf(`${root}/dist/main.cjs`) !== stamp) process.exit(OUTDATED);
    void main(args);
  }),
);
