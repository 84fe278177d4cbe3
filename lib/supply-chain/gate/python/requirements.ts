// Requirements as PEP 508 and pip's requirement files write them.
import { satisfies } from '@renovatebot/pep440';
import { editables, PIP_SYNTAX } from '../../../effects/installs/python.ts';
import type { Environment } from '../../../event.ts';
import { textAt, textsAt } from '../../../fields.ts';
import { type Arguments, parseArguments } from '../../../shell/arguments.ts';
import { normalName, type Package } from '../../packages.ts';

export interface Requirement {
  /** Normalised. Empty for a bare path or address. */
  name: string;
  extras: string[];
  /** `>=1,<2` */
  specifier: string;
  marker: string;
  origin: 'registry' | 'local' | 'git' | 'url';
  /** The path or address, unless it comes from an index. */
  location: string;
}

const NAMED = /^([a-z\d][\w.-]*)\s*(?:\[([^\]]*)\])?\s*(.*)$/is;
const ARCHIVE = /\.(?:whl|zip|tar\.gz|tgz)$/;

const extrasIn = (list = ''): string[] => list.split(',').flatMap((extra) => extra.trim() || []);

/** Poetry's `^1.2`, `~1.2` and bare `1.2`, and the `latest` of poetry and uvx, as a PEP 440 specifier. */
function standardSpecifier(written: string): string {
  if (/^(?:\*|latest|)$/.test(written) || written.includes('|')) return '';
  const parts = written.split(',').map((part) => {
    const [, sign, version = ''] = /^\s*(\^|~(?!=)|)\s*(\d\S*)\s*$/.exec(part) ?? [];
    if (!sign) return sign === '' ? `==${version}` : part.trim();
    const numbers = version.split('.').map((number) => Number.parseInt(number, 10));
    const nonZero = numbers.findIndex((number) => number > 0);
    const place = sign === '~' ? Math.min(1, numbers.length - 1) : nonZero < 0 ? numbers.length - 1 : nonZero;
    return `>=${version},<${[...numbers.slice(0, place), (numbers[place] ?? 0) + 1].join('.')}`;
  });
  return parts.join(',');
}

function located(name: string, extras: string[], written: string, marker: string): Requirement {
  const [, location = written, more] = /^(.*)\[([^[\]]*)\]$/s.exec(written) ?? [];
  const isRemote = /^(?!file:)[a-z][\w+]*:\/\//i.test(location);
  const origin = /^(?:git|hg|svn|bzr)[+@:]/.test(location) ? 'git' : isRemote ? 'url' : 'local';
  return {
    name,
    extras: [...extras, ...extrasIn(more)],
    specifier: '',
    marker,
    origin,
    location: location.replace(/^file:(?:\/\/)?/, ''),
  };
}

export function parseRequirement(line: string): Requirement {
  const cut = line.includes('://') ? line.search(/\s;|;\s/) : line.indexOf(';');
  const text = (cut < 0 ? line : line.slice(0, cut)).trim();
  const marker = cut < 0 ? '' : line.slice(cut).replace(';', '').trim();
  const [, written, extras, rest = ''] = NAMED.exec(text) ?? [];
  if (!written || /^[/+:]/.test(rest) || ARCHIVE.test(written) || text.startsWith('git@'))
    return located('', [], text, marker);
  const name = normalName('PyPI', written);
  const after = rest.startsWith('@') ? rest.slice(1).trim() : undefined;
  if (after !== undefined && /[/:]|^\./.test(after)) return located(name, extrasIn(extras), after, marker);
  const specifier = after === undefined ? rest.replace(/[()\s]/g, '') : standardSpecifier(after);
  return { name, extras: extrasIn(extras), specifier, marker, origin: 'registry', location: '' };
}

/** An entry of poetry's dependency tables, or of `tool.uv.sources`. */
export function fromPoetry(name: string, value: unknown): Requirement {
  const remote = textAt(value, 'git') ? `git+${textAt(value, 'git')}` : textAt(value, 'url');
  const location = remote ?? (textAt(value, 'path') && `file:${textAt(value, 'path')}`);
  const specifier = standardSpecifier(textAt(value) ?? textAt(value, 'version') ?? '');
  const marker = textAt(value, 'markers') ?? '';
  return {
    ...parseRequirement(location ? `${name} @ ${location}` : name + specifier),
    extras: textsAt(value, 'extras'),
    marker,
  };
}

/** One line, whatever the parts held. */
export function lineOf({ name, extras, specifier, marker }: Requirement): string {
  return `${name}${extras.length > 0 ? `[${extras.join(',')}]` : ''}${specifier}${marker && `; ${marker}`}`.replace(
    /[\r\n\\@#$]|\s-/g,
    ' ',
  );
}

export const fits = ({ name, specifier }: Requirement, item: Package): boolean =>
  item.name === name && (!specifier || satisfies(item.version, specifier, { prereleases: true }));

export const pinOf = ({ specifier }: Requirement): string | undefined => /^===?([^,*]+)$/.exec(specifier)?.[1];

/** pip and uv also read UTF-16, which PowerShell's `pip freeze >` writes. */
export { legacyHookDecode as decodeRequirements } from '@exodus/bytes/encoding-lite.js';

/** `options` has the lines that start with a dash: nested files, indexes. */
export function readRequirementsFile(
  text: string,
  env: Environment,
): { requirements: Requirement[]; options: Arguments } {
  const lines = text
    .replace(/\\(?:\r\n?|\n)/g, '')
    .split(/[\r\n]/)
    .map((line) =>
      line
        .replace(/(?:^|\s)#.*/, '')
        .replace(/\$\{([A-Z\d_]+)\}/g, (whole, name) => env[name] ?? whole)
        .trim(),
    )
    .filter(Boolean);
  const words = lines
    .filter((line) => line.startsWith('-'))
    .flatMap((line) => line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []);
  const options = parseArguments(
    words.map((word) => word.replace(/["']/g, '')),
    PIP_SYNTAX,
  );
  const plain = lines.filter((line) => !line.startsWith('-')).map((line) => line.replace(/\s--[a-z].*/, ''));
  return { requirements: [...plain, ...editables(options)].map(parseRequirement), options };
}
