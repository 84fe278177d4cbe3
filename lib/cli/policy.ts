// parapet policy explain
import type { Command } from 'commander';
import { displayPath } from '../paths.ts';
import { leavesOf, SEE_KEYS, type Tree, variableFor } from '../policy/layer.ts';
import { settingsFor } from '../policy/settings.ts';
import { maskSecrets } from '../secrets.ts';
import { suggestion } from '../spelling.ts';
import { shown } from '../text.ts';
import { contextHere } from './context.ts';
import { fields, hanging, table } from './layout.ts';
import { CommandError, EXIT, examples, paint, print, printJson } from './output.ts';

const masked = (_: string, value: unknown): unknown => (typeof value === 'string' ? maskSecrets(value) : value);
const written = (value: unknown): string => JSON.stringify(value ?? null, masked);

function explain(wanted: string | undefined, { changed, json }: { changed?: boolean; json?: boolean }): void {
  const { policy, loaded, guards, places } = contextHere();
  const all = leavesOf(settingsFor(guards) as unknown as Tree).map(({ path, setting: { about, initial } }) => {
    const key = path.join('.');
    const value = path.reduce<unknown>((inner, name) => (inner as Record<string, unknown>)[name], policy);
    return {
      key,
      value: JSON.parse(written(value)),
      source: loaded.sourceOf(key),
      default: initial,
      variable: variableFor(path),
      about,
    };
  });
  const named = all.filter(
    ({ key }) => !wanted || key === wanted || [`${wanted}.`, `${wanted}/`].some((start) => key.startsWith(start)),
  );
  if (wanted && named.length === 0) {
    const keys = all.map(({ key }) => key);
    const next = suggestion(wanted, [...keys, ...keys.map((key) => key.replace(/[./][^./]*$/, ''))], SEE_KEYS);
    throw new CommandError(`"${shown(wanted)}" is not a key. ${next}`, EXIT.usage);
  }
  const settings = named.filter(({ source }) => !changed || source !== 'default');
  const { problems, loosened } = loaded;
  if (problems.length > 0) process.exitCode = EXIT.problem;
  if (json) {
    printJson({ settings, problems, loosened });
    return;
  }
  const layerOf = (source: string): string =>
    paint(source === 'default' ? 'dim' : 'cyan', shown(displayPath(source, places)));
  const [first] = settings;
  if (!first) print('Every value is the default.');
  else if (first.key === wanted) {
    const { key, value, source, variable, about } = first;
    print(
      ...fields([
        ['Key', key],
        ['Value', shown(written(value), 4000)],
        ['Set by', layerOf(source)],
        ['Default', written(first.default)],
        ['Variable', variable],
        ['Meaning', about],
      ]),
    );
  } else print(...table(settings.map(({ key, value, source }) => [key, layerOf(source), shown(written(value), 4000)])));
  for (const line of loosened) print(hanging(paint('yellow', 'note: '), line));
  for (const line of problems) print(hanging(paint('red', 'problem: '), shown(line, 500)));
}

export function register(program: Command): void {
  program
    .command('policy')
    .description('look into the policy')
    .command('explain')
    .description('show every value in force here, and the layer that set it')
    .argument('[key]', 'one key, with its meaning, or a group of keys')
    .option('--changed', 'leave out the defaults')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        'parapet policy explain --changed',
        'parapet policy explain supplyChain.minAgeDays',
        'parapet policy explain rules.git',
      ),
    )
    .action(explain);
}
