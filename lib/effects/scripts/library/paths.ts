// Library functions that work out paths.
import { basename, dirname } from 'node:path';
import { expandHome } from '../../../paths.ts';
import { isKnown, UNKNOWN } from '../../../shell/unknowns.ts';
import type { Script } from '../script.ts';
import { type Behaviour, joinPaths, type Library, listOf, textAt, type Value, wordsOf } from '../values.ts';

const path = (text: string): Value => ({ type: 'Path', text });

/** The result is a path object if the first argument is one. */
const mapped =
  (change: (text: string, script: Script, second: string) => string): Behaviour =>
  (args, script) => ({ ...args.items[0], text: change(textAt(args, 0), script, textAt(args, 1)) });

const expanded = (text: string, script: Script): string => expandHome(text, script.variable('HOME'));

const matching = (pattern: string, script: Script): Value => ({
  ...listOf(script.glob(pattern).map(path)),
  type: 'Matches',
});

export const PATHS: Library = {
  'Path PosixPath pathlib.Path pathlib.PosixPath pathlib.PurePath Pathname Pathname.new Path.joinpath Path.join': ({
    items,
  }) => path(joinPaths(wordsOf(items))),
  'os.path.join': ({ items }) => joinPaths(wordsOf(items)),
  'path.join path.posix.join File.join File.Spec.catfile File.Spec.catdir': ({ items }) => wordsOf(items).join('/'),
  'path.resolve': ({ items }, script) => script.absolute(joinPaths(wordsOf(items))),
  'os.path.abspath os.path.realpath os.path.normpath path.normalize fs.realpath Path.resolve Path.absolute': mapped(
    (text, script) => script.absolute(text),
  ),
  'os.path.expanduser Path.expanduser File.expand_path Path.expand_path': mapped(expanded),
  'os.path.expandvars': mapped((text, script) => text.replace(/\$\{?(\w+)\}?/g, (_, name) => script.variable(name))),
  'os.path.dirname path.dirname File.dirname Path.parent': mapped((text) => (isKnown(text) ? dirname(text) : UNKNOWN)),
  'os.path.basename path.basename File.basename Path.name': mapped((text) => basename(text)),
  'Path.with_name': mapped((text, _, name) => `${dirname(text)}/${name}`),
  'Path.with_suffix': mapped((text, _, suffix) => text.replace(/(?<=[^/])\.\w{1,20}$/, '') + suffix),
  'Path.home pathlib.Path.home os.homedir Dir.home': (_, script) => path(script.variable('HOME')),
  'Path.cwd pathlib.Path.cwd os.getcwd process.cwd Deno.cwd Dir.pwd perl:getcwd __dirname': (_, script) =>
    path(script.absolute('.')),
  'tempfile.gettempdir os.tmpdir Dir.tmpdir': () => '/tmp',
  'os.chdir process.chdir Deno.chdir Dir.chdir FileUtils.cd perl:chdir': (args, script) => {
    script.enter(textAt(args, 0));
    args.items[1]?.call?.([]);
  },
  'glob.glob glob.iglob glob.sync fs.glob Dir.glob': (args, script) => matching(textAt(args, 0), script),
  'perl:glob': (args, script) => matching(expanded(textAt(args, 0), script), script),
  'Path.glob': (args, script) => matching(`${textAt(args, 0)}/${textAt(args, 1)}`, script),
  'Path.rglob': (args, script) => matching(`${textAt(args, 0)}/**/${textAt(args, 1)}`, script),
  'os.walk Path.walk': (args) => listOf([listOf([path(`${textAt(args, 0)}/${UNKNOWN}`)])]),
  'Path.iterdir Path.children': (args) => listOf([path(`${textAt(args, 0)}/${UNKNOWN}`)]),
};
