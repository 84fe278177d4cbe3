// Wipes through a service's client library, told by the chain of names and calls that leads to them.
import { type Listed, optionOf } from '../values.ts';

type Command = (match: RegExpExecArray, args: Listed) => string[] | false;

const isUnfiltered = (args: Listed): boolean =>
  args.fields.size === 0 && args.items.every(({ fields, items }) => fields?.size === 0 && items?.length === 0);

const sql = (statement: string): string[] => ['psql', '-c', statement];

const WIPES: [RegExp, Command][] = [
  [/\.(flush(?:all|db))$/i, ([, verb = '']) => ['redis-cli', verb]],
  [
    /^boto3\.(?:.*\.)?((?:delete|terminate|purge)\w*)$/,
    ([, verb = ''], args) => !optionOf(args, 'DryRun') && ['aws', 'service', verb.replaceAll('_', '-')],
  ],
  [/\.drop_?database$|mongo.*\.drop(?:_?collection)?$/i, () => ['mongosh', '--eval', 'db.dropDatabase()']],
  [
    /(\w+)\.(?:delete_?many|(?:delete|destroy)_all)$/i,
    ([, name], args) => isUnfiltered(args) && sql(`delete from ${name}`),
  ],
  [/(\w+)\.objects\.all\(\)\.delete$/, ([, name]) => sql(`delete from ${name}`)],
  [/\.drop_all$/, () => sql('drop table every_table')],
];
const LAST_WORD = /\.(?:flush|delete|terminate|purge|drop|destroy)\w*$/;

export const mayWipe = (chain: string | undefined): chain is string => !!chain && LAST_WORD.test(chain);

/** The command that does the same, if the call wipes anything. */
export function wipeCommand(chain: string, args: Listed): string[] {
  for (const [pattern, command] of WIPES) {
    const match = pattern.exec(chain);
    if (match) return command(match, args) || [];
  }
  return [];
}
