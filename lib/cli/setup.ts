// `parapet init` and `parapet trust`.
import { lstatSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { Disk } from '../disk.ts';
import { makePrivateFolder, readText, statOf } from '../files.ts';
import { absolute, displayPath } from '../paths.ts';
import { projectPolicyPath, userPolicyPath, variableFilesIn } from '../policy/load.ts';
import { settingsFor } from '../policy/settings.ts';
import { policyTemplate } from '../policy/template.ts';
import { pin } from '../policy/trust.ts';
import { installPrePush, prePushStatus } from '../pre-push/install.ts';
import { registryFilesIn } from '../supply-chain/gate/registry-files.ts';
import { describeMissing, missingSwitches, setSwitch } from '../supply-chain/ignore-scripts.ts';
import { shown } from '../text.ts';
import { contextHere } from './context.ts';
import { CommandError, confirm, EXIT, examples, print, printJson } from './output.ts';

interface Step {
  step: string;
  state: 'done' | 'already' | 'skipped';
  detail: string;
}

async function init({ yes, project, json }: { yes?: boolean; project?: boolean; json?: boolean }): Promise<void> {
  const { places, guards } = contextHere();
  const { env } = process;
  const steps: Step[] = [];
  const report = (step: string, state: Step['state'], detail: string): void => {
    steps.push({ step, state, detail });
    if (!json) print(detail);
  };
  const agrees = async (question: string): Promise<boolean> => yes === true || confirm(question);
  const path = project ? projectPolicyPath(places) : userPolicyPath(places);
  if (statOf(path, lstatSync)) report('policy', 'already', `Kept the policy at ${displayPath(path, places)}.`);
  else {
    makePrivateFolder(dirname(path));
    writeFileSync(path, policyTemplate(settingsFor(guards)), { flag: 'wx', mode: project ? 0o644 : 0o600 });
    report('policy', 'done', `Wrote a commented policy to ${displayPath(path, places)}.`);
  }

  const missing = await missingSwitches(env);
  const clients = missing.map(({ client }) => client).join(', ');
  if (missing.length === 0) report('ignore-scripts', 'already', 'Install scripts are already turned off.');
  else if (await agrees(`Turn off install scripts for ${clients}? That also skips your own pre and post scripts.`)) {
    missing.forEach(setSwitch);
    const written = missing.map(({ line, path }) => `\`${line}\` in ${displayPath(path, places)}`);
    report('ignore-scripts', 'done', `Set ${written.join(', ')}.`);
  } else report('ignore-scripts', 'skipped', `${describeMissing(missing)} \`parapet init --yes\` turns them off.`);

  const hook = await prePushStatus(places.cwd, env);
  if (hook.state === 'installed' || hook.state === 'no-repository')
    report('pre-push', hook.state === 'installed' ? 'already' : 'skipped', hook.detail);
  else if (await agrees("Check the authors of this repository's commits before each push?")) {
    const { state, detail } = await installPrePush(places.cwd, env);
    report('pre-push', state === 'installed' ? 'done' : 'skipped', detail);
  } else report('pre-push', 'skipped', 'The pre-push hook is not installed. `parapet init --yes` installs it.');
  if (json) printJson(steps);
}

function trust(names: string[], { revoke, json }: { revoke?: boolean; json?: boolean }): void {
  const { places } = contextHere();
  const disk = new Disk();
  const usual = (): string[] => [
    projectPolicyPath(places),
    ...variableFilesIn(places.project).filter((path) => revoke || /PARAPET_|"env"/.test(readText(path) ?? '')),
    ...registryFilesIn(places.project, disk),
  ];
  const named = names.map((name) => disk.resolve(absolute(name, places.cwd), false));
  const missing = named.find((path) => !revoke && !statOf(path)?.isFile());
  if (missing) throw new CommandError(`${shown(missing)} is not a file.`, EXIT.usage);
  const files = named.length > 0 ? named : usual().filter((path) => statOf(path)?.isFile());
  pin(places.state, new Map(files.map((path) => [path, revoke ? undefined : readText(path)])));
  const { loosened, problems } = contextHere().loaded;
  if (problems.length > 0 && !revoke) process.exitCode = EXIT.problem;
  if (json) printJson({ [revoke ? 'revoked' : 'trusted']: files, loosened, problems });
  else if (files.length === 0) print('This project has no policy, variables or registry settings to trust.');
  else
    print(
      ...files.map(
        (path) => `${revoke ? 'No longer trusted' : 'Trusted until it changes'}: ${shown(displayPath(path, places))}`,
      ),
      ...loosened,
      ...problems,
    );
}

export function register(program: Command): void {
  program
    .command('init')
    .description('write a commented policy, and offer to turn off install scripts and add the pre-push hook')
    .option('-y, --yes', 'agree to both offers')
    .option('--project', "write the project's .parapet.json instead of your own policy")
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet init', 'parapet init --yes'))
    .action(init);
  program
    .command('trust')
    .description("let this project's files, as they are now, loosen the policy and name registries")
    .argument('[files...]', 'trust only these')
    .option('--revoke', 'take the trust back')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet trust', 'parapet trust package-lock.json', 'parapet trust --revoke'))
    .action(trust);
}
