// A rehearsal fetches nothing. These made-up packages stand in for the registry and the feed, so that canaries, rule
// examples and the self-test pass through the same checks as a real install.
import { DAY_MS } from '../../times.ts';
import { keyOf, type Package, type Scan } from '../packages.ts';
import { type Job, type Plan, Refusal, type Resolved, resolutionOf, unknownName } from './plan.ts';

const SPECIMEN = /^parapet-specimen-([a-z]+)(?:(?:@|==)(\d\.0\.0))?$/;

export function scanSpecimens(packages: readonly Package[]): Scan {
  const named = (kind: string): Package[] => packages.filter(({ name }) => name === `parapet-specimen-${kind}`);
  const found = new Map(named('malware').map((item) => [keyOf(item), ['MAL-0000-0']]));
  return { found, unscanned: named('unscanned'), failure: 'the feed did not answer in time' };
}

export function specimenPlan({ install: { specs, ecosystem } }: Job, real: Plan | undefined): Plan {
  const named = specs.flatMap((spec): Resolved[] => {
    const [, kind, version = '2.0.0'] = SPECIMEN.exec(spec) ?? [];
    return kind ? [{ ecosystem, name: `parapet-specimen-${kind}`, version, source: 'registry' }] : [];
  });
  const has = (kind: string): boolean => named.some(({ name }) => name.endsWith(`-${kind}`));
  const older = ({ name }: Package): string => `${name}${ecosystem === 'npm' ? '@' : '=='}1.0.0`;
  return {
    key: undefined,
    objections: real?.objections ?? [],
    locked: [],
    committed: [],
    privateScopes: [],
    enablesScripts: real?.enablesScripts,
    installed: async () => [],
    async resolve() {
      if (has('missing')) throw unknownName('parapet-specimen-missing');
      if (has('conflict')) throw new Refusal('unresolvable', 'No version of parapet-specimen-conflict fits.');
      return resolutionOf(named, { gaps: has('sdist') ? ['what the source-only parapet-specimen-sdist needs'] : [] });
    },
    named: async () => named,
    registryOf: () => '',
    releases: async (name) =>
      new Map([
        ['1.0.0', 0],
        ['2.0.0', name.endsWith('-fresh') ? Date.now() - DAY_MS / 6 : 0],
      ]),
    older: async () => '1.0.0',
    placeOf: () => 'the command',
    redirects: async (young) => [
      { pins: new Map(young.map((item) => [specs.find((spec) => spec.startsWith(item.name)) ?? '', older(item)])) },
    ],
  };
}
