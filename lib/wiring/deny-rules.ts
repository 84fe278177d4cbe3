// An `@file` mention in a Claude Code prompt raises no hook. Only the host's own deny rules keep a secret out of it.
import { existsSync } from 'node:fs';
import { expandHome } from '../paths.ts';
import type { Policy } from '../policy/settings.ts';
import { ENV_FILE_PATTERNS, protectedPlaces } from '../secret-places.ts';
import type { Draft } from './draft.ts';
import { wiringFile } from './entries.ts';
import { add, listAt, remove } from './json-file.ts';

// These rules have no exceptions, so in a folder that also holds harmless files they name the secret ones.
const IN_MIXED_FOLDERS = ['~/.ssh/id_rsa', '~/.ssh/id_ecdsa', '~/.ssh/id_ed25519', '~/.aws/credentials'];
const LIST = ['permissions', 'deny'];

/** The rules that are not there yet, for the credentials and `.env` files that the policy protects. */
export function denyRules(draft: Draft, policy: Pick<Policy, 'secrets'>): string[] {
  const present = listAt(draft, wiringFile('claude', draft.where), LIST);
  const whole = protectedPlaces(policy)
    .filter(({ category, except, path }) => category === 'credentials' && !except && path.startsWith('~/'))
    .map(({ path }) => path)
    .filter((path) => existsSync(expandHome(path, draft.where.home)));
  const mixed = policy.secrets.categories.credentials ? IN_MIXED_FOLDERS : [];
  const envFiles = policy.secrets.envFiles === 'block' ? ENV_FILE_PATTERNS.map((name) => `**/${name}`) : [];
  return [...mixed, ...whole, ...envFiles].map((path) => `Read(${path})`).filter((rule) => !present.includes(rule));
}

export function addDenyRules(draft: Draft, rules: readonly string[]): void {
  const file = wiringFile('claude', draft.where);
  const present = listAt(draft, file, LIST);
  for (const rule of rules.filter((each) => !present.includes(each))) {
    add(draft, file, [...LIST, -1], rule);
    draft.ledger.denyRules[file] = [...new Set([...(draft.ledger.denyRules[file] ?? []), rule])];
  }
}

export function removeDenyRules(draft: Draft): void {
  const file = wiringFile('claude', draft.where);
  for (const rule of draft.ledger.denyRules[file]?.toReversed() ?? []) {
    const index = listAt(draft, file, LIST).lastIndexOf(rule);
    if (index >= 0) remove(draft, file, [...LIST, index]);
  }
  delete draft.ledger.denyRules[file];
}
