// Library functions that read, write and delete files.
import { basename } from 'node:path';
import { UNKNOWN } from '../../../shell/unknowns.ts';
import type { Script } from '../script.ts';
import { type Behaviour, isSet, type Library, type Listed, optionOf, textAt, type Value, wordsOf } from '../values.ts';

const pathIn = (args: Listed): string => textAt(args, 0, 'path', 'file', 'name', 'src');
const destinationIn = (args: Listed): string => textAt(args, 1, 'dst', 'target');

function opened(path: string, mode: string, script: Script): Value {
  if (/^\d$/.test(path)) return { text: path === '0' ? (script.record.invocation.input ?? UNKNOWN) : UNKNOWN };
  if (!/[wax+>]/.test(mode)) return { type: 'File', text: script.read(path) };
  const change = /a|>>/.test(mode) ? 'append' : /[r<]/.test(mode) ? 'edit' : 'replace';
  return { type: 'File', text: change === 'edit' ? script.read(path) : UNKNOWN, write: script.open(path, change) };
}

const open: Behaviour = (args, script) => {
  const file = opened(pathIn(args), (optionOf(args, 'mode') ?? args.items[1])?.text ?? 'r', script);
  return args.items.at(-1)?.call?.([file]) ?? file;
};

/** `open(FH, '>', $path)` and `open(FH, ">$path")`. The first argument becomes the open file. */
const perlOpen: Behaviour = ({ items: [handle, second, ...rest] }, script) => {
  const [, mode = '', inline = ''] = /^\s*(\+?[<>]{1,2}|\|-?|-\||)(.*)$/s.exec(second?.text ?? '') ?? [];
  const path = rest[0]?.text ?? inline.trim();
  if (mode.includes('|') || path.endsWith('|')) script.run(rest.length > 1 ? wordsOf(rest) : path.replace(/\|$/, ''));
  else if (handle && second) Object.assign(handle, { name: undefined }, opened(path, mode, script));
  return undefined;
};

const writes =
  (appends: boolean): Behaviour =>
  (args, script) => {
    const mode = optionOf(args, 'flag', 'mode')?.text ?? '';
    const change = appends || mode.startsWith('a') || isSet(optionOf(args, 'append')) ? 'append' : 'replace';
    script.open(pathIn(args), change)(textAt(args, 1, 'data'));
  };

/** A call that never asks and never stops halfway is as forceful as `rm -f`. */
const deletes =
  (recursive: boolean, paths: (args: Listed) => string[] = (args) => [pathIn(args)]): Behaviour =>
  (args, script) => {
    const deep = recursive || isSet(optionOf(args, 'recursive'));
    for (const path of paths(args)) script.delete(path, { recursive: deep, force: deep });
  };

const everyWord = (args: Listed): string[] => wordsOf(args.items);

const transfers =
  (moves: boolean): Behaviour =>
  (args, script) => {
    const { record } = script;
    for (const source of args.items[0]?.items ? wordsOf(args.items[0].items) : [pathIn(args)]) {
      const [from, named] = [script.located(source), script.located(destinationIn(args))];
      const copyOf = record.target(from).path;
      const recursive = record.disk.kindOf(copyOf) === 'folder';
      const intoFolder = record.disk.kindOf(record.target(named).path) === 'folder' && (moves || !recursive);
      const to = intoFolder ? `${named}/${basename(from)}` : named;
      if (!moves) record.read(from, { use: 'copy', recursive });
      record.write(to, { copyOf, recursive, content: record.disk.textNow(copyOf) });
      if (moves) record.delete(from, { recursive, movedTo: record.target(to).path });
    }
  };

const touches =
  (change: 'create' | 'attributes', index = 0, folder = false): Behaviour =>
  (args, script) => {
    script.record.write(script.located(textAt(args, index, 'path', 'name')), { change, folder });
  };

const temporary: Behaviour = (args, script) => {
  const name = script.record.unknowns.name({ label: 'XXXXXX', fresh: true });
  const start = script.language === 'node' ? args.items[0]?.text : undefined;
  return (start ?? `${optionOf(args, 'dir')?.text ?? '/tmp'}/tmp`) + name;
};

export const FILES: Library = {
  'open io.open codecs.open gzip.open Path.open File.open File.new fs.open': open,
  'perl:open': perlOpen,
  'fs.createWriteStream': (args, script) => opened(pathIn(args), optionOf(args, 'flags')?.text ?? 'w', script),
  [`.read_text .read_bytes Path.read Path.readlines File.read File.readlines File.binread File.foreach IO.read
    IO.readlines fs.readFile fs.readJson fs.createReadStream Deno.readTextFile Deno.readFile perl:read_file
    YAML.load_file JSON.load_file CSV.read pandas.read_csv pandas.read_json fileinput.input`]: (args, script) => {
    const content = { text: script.read(pathIn(args)) };
    args.items.at(-1)?.call?.(script.language === 'node' ? [{ text: UNKNOWN }, content] : [content]);
    return content;
  },
  'configparser.ConfigParser configparser.RawConfigParser': (_, script) => {
    const parser: Value = { text: UNKNOWN };
    const call = (paths: Value[]): Value =>
      Object.assign(parser, {
        text: wordsOf(paths)
          .map((path) => script.read(path))
          .join(''),
      });
    return Object.assign(parser, { fields: new Map([['read', { text: UNKNOWN, call }]]) });
  },
  '.to_csv .to_json .to_parquet .savefig': ({ items: [, path] }, script) => void (path && script.open(path.text)),
  'Bun.file': (args) => ({ type: 'Path', text: pathIn(args) }),
  'Path.text Path.json Path.bytes Path.arrayBuffer': (args, script) => script.read(pathIn(args)),
  'dotenv.dotenv_values': (args, script) => script.read(args.items[0]?.text ?? '.env'),

  [`.write_text .write_bytes Path.write File.write File.binwrite IO.write fs.writeFile fs.outputFile fs.writeJson
    Bun.write Deno.writeTextFile Deno.writeFile perl:write_file`]: writes(false),
  'fs.appendFile perl:append_file': writes(true),
  'os.truncate fs.truncate File.truncate Deno.truncate perl:truncate': (args, script) => {
    script.open(pathIn(args))('');
  },
  '.write .writelines .end .puts .print .printf fs.write': ({ items: [file, ...rest] }) => {
    file?.write?.(wordsOf(rest).join(''));
  },
  'json.dump yaml.dump yaml.safe_dump toml.dump tomli_w.dump pickle.dump': ({ items }, script) => {
    const text = script.derived(items.slice(0, 1));
    items[1]?.write?.(text);
    return text;
  },
  '.pipe shutil.copyfileobj': ({ items: [source, sink] }) => void sink?.write?.(source?.text ?? UNKNOWN),

  'os.remove os.unlink .unlink Path.delete fs.unlink fs.rm Deno.remove': deletes(false),
  'fs.rmdir': (args, script) => (isSet(optionOf(args, 'recursive')) ? deletes(true)(args, script) : undefined),
  [`File.delete File.unlink FileUtils.rm FileUtils.rm_f FileUtils.remove FileUtils.remove_file FileUtils.safe_unlink
    perl:unlink`]: deletes(false, everyWord),
  'shutil.rmtree Path.rmtree fs.remove fs.emptyDir rimraf rimraf.sync rimraf.rimraf': deletes(true),
  [`FileUtils.rm_r FileUtils.rm_rf FileUtils.rmtree FileUtils.remove_dir FileUtils.remove_entry
    FileUtils.remove_entry_secure perl:remove_tree File.Path.remove_tree`]: deletes(true, everyWord),
  'perl:rmtree File.Path.rmtree': deletes(true, (args) => wordsOf(args.items.slice(0, 1))),

  [`shutil.copy shutil.copy2 shutil.copyfile shutil.copytree fs.copyFile fs.cp fs.copy Deno.copyFile FileUtils.cp
    FileUtils.cp_r FileUtils.copy FileUtils.copy_file perl:copy File.Copy.copy`]: transfers(false),
  [`shutil.move os.rename os.renames os.replace Path.rename Path.replace fs.rename fs.move Deno.rename File.rename
    FileUtils.mv FileUtils.move perl:rename perl:move File.Copy.move`]: transfers(true),
  'os.symlink fs.symlink Deno.symlink File.symlink FileUtils.ln_s FileUtils.ln_sf perl:symlink': (args, script) => {
    script.record.write(script.located(destinationIn(args)), { linkTo: pathIn(args) });
  },
  'Path.symlink_to': (args, script) => {
    script.record.write(script.located(pathIn(args)), { linkTo: destinationIn(args) });
  },
  'os.mkdir os.makedirs Path.mkdir fs.mkdir Deno.mkdir Dir.mkdir FileUtils.mkdir_p perl:mkdir': touches(
    'create',
    0,
    true,
  ),
  'Path.touch FileUtils.touch': touches('create'),
  'os.chmod os.chown Path.chmod fs.chmod fs.chown Deno.chmod': touches('attributes'),
  'File.chmod FileUtils.chmod perl:chmod': touches('attributes', 1),

  'tempfile.mkdtemp tempfile.mktemp fs.mkdtemp Deno.makeTempDir Deno.makeTempFile Dir.mktmpdir perl:tempdir': temporary,
  'tempfile.TemporaryDirectory tempfile.NamedTemporaryFile': (args, script) => {
    const name = { text: temporary(args, script) as string };
    return { ...name, fields: new Map([['name', name]]) };
  },
  'tempfile.mkstemp': (args, script) => ({
    text: UNKNOWN,
    items: [{ text: UNKNOWN }, { text: temporary(args, script) as string }],
  }),
};
