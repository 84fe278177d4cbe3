// Where secrets are kept on macOS and Linux. The secrets guard, the sandbox and `parapet install` share this table.
import { expandHome } from './paths.ts';
import type { Policy } from './policy/settings.ts';

export type SecretCategory = keyof Policy['secrets']['categories'];

export interface SecretPlace {
  category: SecretCategory;
  /** A file, or a folder with everything in it. Absolute or under `~/`, and never a pattern. */
  path: string;
  /** What it holds, as a noun phrase. */
  holds: string;
  /** Paths inside the folder, relative to it, that are no secret. */
  except?: RegExp | undefined;
}

/** `paths` are separated by commas. */
type Row = [holds: string, paths: string, except?: RegExp];

const split = (list: string): string[] => list.trim().split(/\s*,\s*/);
const under = (folder: string, names: string): string =>
  split(names)
    .map((name) => `${folder}/${name}`)
    .join();
const appData = (names: string): string =>
  `${under('~/.config', names)},${under('~/Library/Application Support', names)}`;

const ROWS: Partial<Record<SecretCategory, Row[]>> = {
  credentials: [
    ['SSH keys', '~/.ssh', /\.pub$|^(?:known_hosts|authorized_keys|allowed_signers|config|conf\.d)[^/]*(?:\/|$)/],
    ['SSH host keys', under('/etc/ssh', 'ssh_host_rsa_key, ssh_host_ecdsa_key, ssh_host_ed25519_key')],
    ['TLS private keys', '/etc/ssl/private, /etc/letsencrypt/archive, /etc/letsencrypt/keys, /etc/wireguard'],
    ['AWS credentials', '~/.aws', /^(?:config|cli\/alias|amazonq\/.*)$/],
    ['Google Cloud credentials', '~/.config/gcloud, ~/.boto, ~/.gsutil', /^(?:active_config$|configurations|logs)/],
    ['Azure credentials', '~/.azure', /^(?:config|clouds\.config|azureProfile\.json|logs\/.*)$/],
    [
      'cloud credentials',
      `~/.oci, ~/.s3cfg, ~/.aliyun, ~/.mc/config.json, ~/.databrickscfg, ~/.snowsql/config, ~/.dbt/profiles.yml,
      ~/.vault-token, ~/.terraformrc, ~/.terraform.d/credentials.tfrc.json, ~/.pulumi/credentials.json,
      ${under('~/.config', 'rclone/rclone.conf, hcloud/cli.toml, linode-cli, scw/config.yaml')}, ${appData('doctl')}`,
    ],
    [
      'hosting logins',
      `~/.fly/config.yml, ~/.railway/config.json, ~/.supabase/access-token, ~/.cloudflared, ~/.sentryclirc,
      ~/.wrangler/config, ~/.config/.wrangler/config, ~/Library/Preferences/.wrangler/config, ~/.doppler,
      ~/.netlify/config.json, ~/.config/netlify/config.json, ~/Library/Preferences/netlify/config.json,
      ~/.local/share/com.vercel.cli/auth.json, ~/Library/Application Support/com.vercel.cli/auth.json,
      ~/.config/configstore/firebase-tools.json, ~/.config/stripe/config.toml, ${appData('ngrok/ngrok.yml')}`,
    ],
    [
      'git logins',
      `~/.git-credentials, ~/.netrc, ~/.authinfo,
      ${under('~/.config', 'git/credentials, gh/hosts.yml, hub, glab-cli/config.yml')}`,
    ],
    [
      'registry tokens',
      `~/.npmrc, ~/.yarnrc.yml, ~/.config/pnpm/rc, ~/.bunfig.toml, ~/.pypirc, ${appData('pypoetry/auth.toml')},
      ~/.cargo/credentials, ~/.cargo/credentials.toml, ~/.gem/credentials, ~/.local/share/gem/credentials,
      ~/.m2/settings.xml, ~/.m2/settings-security.xml, ~/.gradle/gradle.properties, ~/.nuget/NuGet/NuGet.Config,
      ~/.composer/auth.json, ~/.config/composer/auth.json, ~/.hex/hex.config, ~/.kaggle/kaggle.json,
      ~/.huggingface/token, ~/.cache/huggingface/token, ~/.cache/huggingface/stored_tokens`,
    ],
    [
      'container registry logins',
      '~/.docker/config.json, ~/.dockercfg, ~/.config/containers/auth.json, ~/.config/helm/registry/config.json',
    ],
    [
      'Kubernetes credentials',
      '~/.kube, /etc/kubernetes/admin.conf, /etc/kubernetes/pki, /etc/rancher/k3s/k3s.yaml',
      /^(?:http-)?cache(?:\/|$)/,
    ],
    ['mounted secrets', '/run/secrets, /var/run/secrets'],
    ['database passwords', '~/.pgpass, ~/.pg_service.conf, ~/.my.cnf, ~/.mylogin.cnf'],
    ['decryption keys', appData('sops/age')],
  ],
  'browser-sessions': [
    [
      'browser cookies and saved logins',
      `${under('~/.config', 'google-chrome, google-chrome-beta, google-chrome-unstable, microsoft-edge, chromium')},
      ${under('~/.config', 'BraveSoftware, vivaldi, opera, mozilla')}, ~/.mozilla, ~/.librewolf, ~/.zen,
      ~/snap/firefox, ~/snap/chromium,
      ${under('~/.var/app', 'org.mozilla.firefox, com.google.Chrome, org.chromium.Chromium, com.brave.Browser')},
      ${under('~/Library/Application Support', 'Google/Chrome, Google/Chrome Beta, Google/Chrome Canary, Chromium')},
      ${under('~/Library/Application Support', 'Microsoft Edge, BraveSoftware, Vivaldi, Arc, Firefox, zen')},
      ~/Library/Application Support/com.operasoftware.Opera,
      ${under('~/Library', 'Safari, Cookies, Containers/com.apple.Safari')}`,
      /(?:^|\/)native-?messaging-?hosts(?:\/|$)/i,
    ],
  ],
  messages: [
    [
      'mail',
      `~/Library/Mail, ~/Library/Containers/com.apple.mail, ~/Library/Thunderbird, ~/.thunderbird, ~/Maildir, ~/.mail,
      ~/Library/Group Containers/UBF8T346G9.Office/Outlook, ~/.local/share/evolution, /var/mail, /var/spool/mail`,
    ],
    [
      'private messages',
      `~/Library/Messages, ${appData('Signal, Slack, discord, Element, Microsoft/Teams')},
      ~/.local/share/TelegramDesktop, ~/Library/Application Support/Telegram Desktop,
      ${under('~/Library/Containers', 'com.tinyspeck.slackmacgap, net.whatsapp.WhatsApp, com.microsoft.teams2')},
      ${under('~/Library/Group Containers', 'group.net.whatsapp.WhatsApp.shared, 6N38VWS5BX.ru.keepcoder.Telegram')}`,
    ],
  ],
  keychains: [
    [
      'a keychain',
      `~/Library/Keychains, /Library/Keychains, ~/.pki/nssdb, ~/.gnome2/keyrings,
      ${under('~/.local/share', 'keyrings, kwalletd, python_keyring')}`,
    ],
    ['GnuPG private keys', '~/.gnupg', /\.conf$|^(?:pubring\.|trustdb\.|public-keys\.d|sshcontrol$)/],
  ],
  'password-managers': [
    [
      'a password vault',
      `~/.password-store, ~/.local/share/gopass, ~/.passage, ~/.op, ~/.config/op, ~/.lpass, ~/.local/share/lpass,
      ${appData('1Password, Bitwarden, Bitwarden CLI, keepassxc, Dashlane, Proton Pass')}, ~/.local/share/rbw,
      ~/Library/Group Containers/2BUA8C4S2C.com.1password, ~/Library/Containers/com.bitwarden.desktop`,
    ],
  ],
  'system-data': [
    [
      'password hashes',
      `${under('/etc', 'shadow, shadow-, gshadow, gshadow-, master.passwd, security/opasswd')}, /var/db/dslocal`,
    ],
    ['system secrets', '/etc/krb5.keytab, /etc/NetworkManager/system-connections, /var/db/SystemKey'],
    [
      'personal data',
      `${under('~/Library/Application Support', 'AddressBook, CallHistoryDB, Knowledge, MobileSync, com.apple.TCC')},
      ${under('~/Library', 'Accounts, Calendars, Biome, Group Containers/group.com.apple.notes')},
      /Library/Application Support/com.apple.TCC`,
    ],
  ],
  'shell-history': [
    [
      'command history',
      `${under('~', '.bash_history, .zsh_history, .zhistory, .histfile, .history, .sh_history, .ash_history')},
      ${under('~', '.zsh_sessions, .bash_sessions, .python_history, .node_repl_history, .irb_history, .Rhistory')},
      ${under('~', '.psql_history, .mysql_history, .sqlite_history, .rediscli_history, .dbshell')},
      ${under('~/.local/share', 'fish/fish_history, atuin, powershell/PSReadLine')}, ~/.local/state/zsh/history,
      ~/.config/zsh/.zsh_history, ~/.mongodb/mongosh/mongosh_repl_history, ~/.ipython/profile_default/history.sqlite`,
    ],
  ],
  'agent-internals': [
    [
      "an agent's login",
      `~/.claude/.credentials.json, ~/.codex/auth.json, ~/.codex/.credentials.json, ~/.qwen/oauth_creds.json,
      ~/.gemini/oauth_creds.json, ~/.gemini/mcp-oauth-tokens.json, ~/.config/cursor/auth.json, ~/.cursor/auth.json,
      ${appData('Cursor/User/globalStorage/state.vscdb')}, ~/.config/github-copilot, ~/.pi/agent/auth.json,
      ${under('~/.local/share', 'opencode/auth.json, opencode/mcp-auth.json, amp/secrets.json')}`,
    ],
    [
      'prompts and transcripts from every project',
      `~/.claude/history.jsonl, ~/.codex/history.jsonl, ~/.codex/sessions, ~/.codex/archived_sessions, ~/.cursor/chats`,
    ],
    ["Parapet's engine secrets", '~/.parapet/engine'],
    ["Parapet's snapshots of every project", '~/.parapet/snapshots'],
  ],
};

export const SECRET_PLACES: readonly SecretPlace[] = Object.entries(ROWS).flatMap(([category, rows]) =>
  rows.flatMap(([holds, paths, except]) =>
    split(paths).map((path) => ({ category: category as SecretCategory, path, holds, except })),
  ),
);

/** The places that the policy protects, whether or not they exist. */
export const protectedPlaces = ({ secrets }: Pick<Policy, 'secrets'>): SecretPlace[] =>
  SECRET_PLACES.filter(({ category }) => secrets.categories[category]);

/** The same places, as absolute paths. */
export const protectedPaths = (policy: Pick<Policy, 'secrets'>, home: string): string[] =>
  protectedPlaces(policy).map(({ path }) => expandHome(path, home));

/** The base name of a file of environment variables, and not of a template for one. */
export const isEnvFileName = (name: string): boolean => ENV_FILE.test(name) && !NOT_FOR_SECRETS.test(name);

const ENV_FILE = /^\.env(?:$|[._-])|\.env$|^\.(?:dev\.vars|envrc|flaskenv|secrets)(?:$|\.)/i;
const NOT_FOR_SECRETS =
  /(?:^|[._-])(?:examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema|vault|enc|encrypted|gpg|age|sops)(?:$|[._-])|\.(?:[cm]?[jt]sx?|py|rb|go|md|j2)$/i;

/** The usual names of such files, for a host's deny rules, which cannot spare a template. */
export const ENV_FILE_PATTERNS = split(
  '.env, .env.local, .env.*.local, .env.development, .env.staging, .env.production, .env.prod, .dev.vars',
);
