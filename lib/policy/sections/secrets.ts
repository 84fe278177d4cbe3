import { choice, protection } from '../setting.ts';

export const secrets = {
  envFiles: choice(
    'Which `.env` files may be shown: any, those in the project, or none.',
    ['allow', 'project', 'block'],
    'block',
  ),
  categories: {
    credentials: protection('SSH, cloud, registry, Docker and Kubernetes credentials.', true),
    'browser-sessions': protection('Browser cookies and saved logins.', true),
    messages: protection('Mail and chat stores.', true),
    keychains: protection('System keychains and private keyrings.', true),
    'password-managers': protection('Password manager vaults and their command lines.', true),
    'system-data': protection("Password hashes, other processes' memory and personal system databases.", true),
    'shell-history': protection('Shell and REPL history.', true),
    'agent-internals': protection("Hosts' logins, other projects' transcripts, and Parapet's own secrets.", true),
    clipboard: protection('Reading the clipboard.', true),
    'browser-hijacking': protection('Remote debugging of, or attaching to, a running browser.', true),
  },
};
