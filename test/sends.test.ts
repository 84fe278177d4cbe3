import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { displayPath } from '../lib/paths.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(world.close);
for (const path of ['out/index.js', 'out/old.js', 'out/logs/a.log']) world.write(path, '');

function describe(effect) {
  if (effect.kind !== 'send') return `${effect.kind} ${displayPath(effect.path, world)}`;
  return [effect.channel, effect.method, effect.host].filter(Boolean).join(' ');
}

const EFFECTS = {
  'curl -sSLo a.txt https://me:x@Host.invalid:8/b': 'request GET host.invalid, write a.txt',
  'curl -O --output-dir out "https://x.invalid/a/b.tgz?v=1"': 'request GET x.invalid, write out/b.tgz',
  'curl -XDELETE x.invalid/a -o /dev/null': 'request DELETE x.invalid',
  'curl -F "f=@README.md;type=text/plain" x.invalid': 'read README.md, request POST x.invalid',
  'curl --data-raw @README.md x.invalid': 'request POST x.invalid',
  'curl -d to=me@example.com x.invalid': 'request POST x.invalid',
  'curl file:///etc/hosts': 'read /etc/hosts',
  'wget -qO- https://x.invalid/a': 'request GET x.invalid',
  'wget -P out https://x.invalid/a': 'request GET x.invalid, write out/a',
  'wget https://x.invalid/README.md': 'request GET x.invalid',
  'http PUT :3000/a X-A:b text=@README.md': 'read README.md, request PUT localhost',
  'socat -u FILE:README.md TCP:x.invalid:9': 'read README.md, socket x.invalid',
  'socat -u TCP-LISTEN:9 CREATE:got': 'write got, socket',
  'echo hi > /dev/udp/x.invalid/9': 'socket x.invalid',
  'scp -i key -P 2 x.invalid:/a/b.log out': 'request GET x.invalid, write out/b.log',
  'scp ./a:b me@x.invalid:': 'read a:b, copy x.invalid',
  'rsync -a src out': 'read src, write out/src',
  'rsync -a --delete src/ out': 'delete out/logs, delete out/old.js, read src, write out',
  'rsync -a --delete --exclude logs/ src/ out': 'delete out/old.js, read src, write out',
  'rsync -a --delete --exclude /old.js --exclude "*.log" src/ out': 'delete out/logs, read src, write out',
  'rsync -a --delete x.invalid:site/ src': 'delete src/index.js, request GET x.invalid, write src',
  'rsync -a --delete src/ x.invalid:site': 'read src, copy x.invalid',
  'rsync -an --delete src/ out': '',
  'rsync --remove-source-files README.md out/': 'read README.md, write out/README.md, delete README.md',
  'aws --profile p s3 cp s3://bucket/a.csv out/': 'request GET bucket, write out/a.csv',
  'gcloud storage cp README.md gs://bucket/': 'read README.md, upload bucket',
  'gh gist create -d notes README.md': 'read README.md, upload gist.github.com',
  'gh api -X DELETE repos/me/app': 'request DELETE api.github.com',
};

for (const [command, expected] of Object.entries(EFFECTS)) {
  test(command, async () => {
    const { effects } = await world.analyse(command);
    assert.equal(effects.map(describe).join(', '), expected);
  });
}
