import * as v from 'valibot';
import { amount, choice, exemptions, nonEmptyText, protections, Setting } from '../setting.ts';

const folder = v.pipe(nonEmptyText, v.regex(/^[^*?]*$/, 'The sandbox takes folders, not patterns'));

export const confinement = {
  network: {
    mode: choice('How network use is bounded.', ['off', 'pattern', 'sandbox'], 'pattern'),
  },
  sandbox: {
    denyWrite: protections('Folders that shell commands cannot write to. Naming any turns the sandbox on.', folder),
    allowWrite: exemptions('Exceptions inside those folders.'),
  },
  run: {
    allow: exemptions(
      'Read-only commands that `parapet run` starts at once, besides the built-in list: a program and its first words.',
    ),
  },
  arbiter: {
    command: new Setting<string>(
      'A shell command that gets the analysis of an uncertain call as JSON, and may tighten the verdict.',
      v.string(),
      '',
    ),
    timeoutMs: amount('How long the arbiter may take before it counts as failed.', 5000),
  },
};
