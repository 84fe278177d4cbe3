// The regular expressions and substitutions of sed and Perl, as JavaScript's. What has no equivalent throws.
import type { Edit } from './filter.ts';

const CLASSES: Record<string, string> = {
  alpha: 'A-Za-z',
  digit: '0-9',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  space: '\\s',
  blank: ' \\t',
  xdigit: '0-9A-Fa-f',
  punct: '!-/:-@\\[-`{-~',
};
const CONTROLS: Record<string, string> = { n: '\n', t: '\t', r: '\r' };

const withClasses = (source: string): string => source.replace(/\[:(\w+):\]/g, (all, name) => CLASSES[name] ?? all);

/** In a basic expression `(`, `{`, `|`, `+` and `?` are plain, and special after a backslash. */
export function posixPattern(source: string, extended: boolean, flags: string): RegExp {
  const translated = source.replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|[(){}|+?.]/gs, (part) => {
    if (part[0] === '[') return withClasses(part).replace(/^(\[\^?)\]/, '$1\\]');
    if (part === '\\<' || part === '\\>') return '\\b';
    if (extended || !/[(){}|+?]$/.test(part)) return part;
    return part.length === 1 ? `\\${part}` : part.slice(1);
  });
  return new RegExp(translated, `${flags}s`);
}

/** `\1`, `&` in sed and `$1` in Perl take what was matched. */
export function replacement(template: string, marks: RegExp): (groups: readonly unknown[]) => string {
  if (/\\[ULEul]/.test(template)) throw new Error('Changes of case are not followed');
  return (groups) =>
    template.replace(marks, (mark) => {
      const group = /\d/.exec(mark)?.[0] ?? (mark.endsWith('&') && mark[0] !== '\\' ? '0' : undefined);
      if (mark.startsWith('\\x')) return String.fromCharCode(Number.parseInt(mark.slice(2), 16));
      return group ? String(groups[Number(group)] ?? '') : (CONTROLS[mark.slice(1)] ?? mark.slice(1));
    });
}

export const SED_MARKS: RegExp = /\\x[\da-f]{2}|\\.|&/gs;
const PERL_MARKS = /\\x[\da-f]{2}|\\g<\d>|\\.|\$[\d&]|\$\{\d\}/gs;

export const perlSubstitution =
  (source: string, template: string, flags: string): Edit =>
  (text) => {
    const plain = withClasses(source).replace(/\\Q(.*?)(?:\\E|$)/g, (_, quoted) => quoted.replace(/\W/g, '\\$&'));
    if (/[^gims]/.test(flags) || /(?<!\\)\\[AZzKhRG]/.test(plain) || /(?<!\\)[$@][A-Za-z_]/.test(template)) return;
    const fill = replacement(template, PERL_MARKS);
    // Without the `m` flag, `$` also matches before a last line end.
    const pattern = new RegExp(flags.includes('m') ? plain : plain.replace(/(?<!\\)\$$/, '(?=\\n?$)'), flags);
    return text.replace(pattern, (...groups) => fill(groups));
  };

const SUBSTITUTION = /\s*s([^\w\s{(<[])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1([a-z]*)\s*(?:;\s*|$)/gsy;

/** What `perl -p` does with a program that is only substitutions. */
export const perlEdit =
  (code: string, wholeFile: boolean): Edit =>
  (text) => {
    const steps = [...code.matchAll(SUBSTITUTION)];
    if (steps.map(([all]) => all).join('') !== code) return undefined;
    const edits = steps.map(([, , from = '', to = '', flags = '']) => perlSubstitution(from, to, flags));
    const results = (wholeFile ? [text] : text.split(/(?<=\n)/)).map((record) =>
      edits.reduce<string | undefined>((now, edit) => (now === undefined ? now : edit(now)), record),
    );
    return results.includes(undefined) ? undefined : results.join('');
  };
