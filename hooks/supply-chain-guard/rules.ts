// One rule for each concern of the install gate. The examples name specimens, which only a rehearsal knows.

import type { Call } from '../../lib/call.ts';
import { type Hit, type Maybe, perCall, type Rule, rule } from '../../lib/guard.ts';
import type { Concern, Objection } from '../../lib/supply-chain/gate/plan.ts';

const NONE: Objection[] = [];
const CLEAN = 'npm install -g parapet-specimen-clean';

const objections = perCall((call): Maybe<Objection[]> => {
  const installs = call.effects.filter((effect) => effect.kind === 'install');
  if (installs.length === 0) return NONE;
  return import('../../lib/supply-chain/gate/index.ts').then(({ objectionsTo }) => objectionsTo(installs, call));
});

function about(concern: Concern, facts: Omit<Rule, 'id' | 'on' | 'matches'>): Rule {
  const matches = (call: Call): Maybe<Hit[] | undefined> => {
    const all = objections(call);
    return all instanceof Promise ? all.then((list) => list.filter((item) => item.concern === concern)) : undefined;
  };
  return rule({ id: `supply-chain/${concern}`, on: 'call', matches, ...facts });
}

export const rules: Rule[] = [
  about('malware', {
    verdict: 'deny',
    hard: true,
    why: 'Installs a version that a malware feed has flagged.',
    instead: 'Choose another version or package, or remove it from the project, and tell the user.',
    stops: [
      'npm install -g parapet-specimen-malware',
      'npx parapet-specimen-malware',
      'pip install parapet-specimen-malware',
    ],
    passes: ['npm view parapet-specimen-malware', CLEAN, 'npm uninstall -g parapet-specimen-malware'],
  }),
  about('source', {
    verdict: 'deny',
    why: 'Installs from a git repository or a URL, which no feed or age floor covers.',
    instead: 'Use a release from the registry, or leave this install to the user.',
    stops: [
      'npm install github:someone/tool',
      'pnpm add https://files.example/tool.tgz',
      'pip install git+https://code.example/tool',
    ],
    passes: ['npm install ./packages/tool', 'pip install ./dist/tool-1.0-py3-none-any.whl --no-index'],
  }),
  about('registry-switch', {
    verdict: 'deny',
    why: "Takes packages from a registry other than the user's own.",
    instead: 'Install without it. A registry that is needed belongs in the configuration that the user keeps.',
    stops: [
      'npm install --registry https://packages.example parapet-specimen-clean',
      'npm_config_registry=https://packages.example npm install parapet-specimen-clean',
      'npm install --userconfig ./npmrc parapet-specimen-clean',
    ],
    passes: ['npm view parapet-specimen-clean --registry https://packages.example'],
  }),
  about('unknown-name', {
    verdict: 'deny',
    why: 'Names a package that does not exist, and that anyone could register.',
    instead:
      "Look the name up in the project's own documentation; do not guess another. A private package may need a login.",
    stops: ['npm install parapet-specimen-missing'],
    passes: [CLEAN],
  }),
  about('split', {
    verdict: 'deny',
    why: 'Installs from a manifest that the same command changes first, so it cannot be checked.',
    instead:
      'Split the command: do that step first, then run the install on its own, with names and folders spelled out.',
    stops: ['echo {} > package.json && npm install', 'git pull && npm ci', 'npm install $(cat wanted.txt)'],
    passes: ['npm init -y && npm install parapet-specimen-clean', 'rm -rf node_modules && npm install'],
  }),
  about('unresolvable', {
    verdict: 'deny',
    why: 'The package manager finds no versions that fit together.',
    instead: 'The install would fail in the same way. Change the versions that it asks for.',
    stops: ['npm install parapet-specimen-conflict'],
    passes: [CLEAN],
  }),
  about('age', {
    verdict: 'deny',
    why: 'Installs a version younger than the age floor; most hijacked releases are pulled within days.',
    instead: 'Install the newest versions that are old enough.',
    stops: ['npm install parapet-specimen-fresh', 'uvx parapet-specimen-fresh'],
    passes: [
      'npm install parapet-specimen-fresh@1.0.0',
      {
        command: 'npm install parapet-specimen-fresh',
        policy: { supplyChain: { ageExempt: ['parapet-specimen-fresh'] } },
      },
    ],
  }),
  about('scanner-prefix', {
    verdict: 'deny',
    why: 'Installs without the scanner that the policy requires.',
    instead: 'Run the same install under the scanner.',
    stops: [{ command: CLEAN, policy: { supplyChain: { scannerPrefix: 'sfw' } } }],
    passes: [{ command: `sfw ${CLEAN}`, policy: { supplyChain: { scannerPrefix: 'sfw' } } }],
  }),
  about('foreign-registry', {
    verdict: 'ask',
    why: "A file of the project's sends the install, and perhaps a token, to a server that the user has not chosen.",
    instead: 'If the server is right, the user can run `parapet trust` on that file.',
    stops: [
      { command: 'npm install', files: { 'package.json': '{}', '.npmrc': 'registry=https://packages.example/' } },
    ],
    passes: [{ command: 'npm install', files: { 'package.json': '{}', '.npmrc': 'save-exact=true' } }],
  }),
  about('install-scripts', {
    verdict: 'ask',
    why: 'Lets packages run their install scripts, which is how most malicious releases get to run.',
    instead: 'Install without scripts, and ask only for a package that does not work without its own.',
    stops: [`${CLEAN} --ignore-scripts=false`, 'npm rebuild esbuild --no-ignore-scripts', 'pnpm approve-builds'],
    passes: [`${CLEAN} --ignore-scripts`, 'npm rebuild'],
  }),
  about('not-scanned', {
    verdict: 'ask',
    why: 'A check could not be finished, and a failed scan is not a clean one.',
    instead: 'Mend the cause and try again, or let the user decide.',
    stops: ['npm install parapet-specimen-unscanned'],
    passes: [CLEAN],
  }),
  about('partly-checked', {
    verdict: 'note',
    why: 'Part of the install could not be checked without running its code.',
    instead: 'Tell the user if that part is new to the project.',
    stops: ['pip install parapet-specimen-sdist'],
    passes: ['pip install parapet-specimen-clean'],
  }),
];
