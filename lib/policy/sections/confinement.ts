import { choice, exemptions, nonEmptyText, protections } from '../setting.ts';

export const confinement = {
  network: {
    mode: choice('How network use is bounded.', ['off', 'pattern', 'sandbox'], 'pattern'),
  },
  sandbox: {
    denyWrite: protections(
      'Folders that shell commands cannot write to. Naming any turns the sandbox on.',
      nonEmptyText,
    ),
    allowWrite: exemptions('Exceptions inside those folders.'),
  },
};
