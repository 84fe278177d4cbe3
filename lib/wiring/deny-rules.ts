// An `@file` mention in a Claude Code prompt raises no hook. Only the host's own deny rules keep a secret out of it.
import type { Draft } from './draft.ts';
import { wiringFile } from './entries.ts';
import { add, listAt, remove } from './json-file.ts';

// These rules have no exceptions and cannot ask, so they name only files that hold nothing but secrets.
const IN_HOME = `.ssh/id_rsa .ssh/id_ecdsa .ssh/id_ed25519 .aws/credentials .config/gcloud/application_default_credentials.json
  .config/gh/hosts.yml .docker/config.json .git-credentials .gnupg/private-keys-v1.d/** .kube/config .netrc .pgpass .pypirc`;
const ENV_FILES = ['.env', '.env.local', '.env.*.local', '.env.production'];
const LIST = ['permissions', 'deny'];

export const denyRules = (envFiles: boolean): string[] => [
  ...IN_HOME.split(/\s+/).map((path) => `Read(~/${path})`),
  ...(envFiles ? ENV_FILES.map((name) => `Read(**/${name})`) : []),
];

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
