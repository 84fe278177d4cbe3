// The usual shape of `find -regex`, such as `.*\.(pyc|pyo)`, as globs. An agent's own expression is never run.

const PLAIN = String.raw`(?:[\w~/.-]|\\\.|\[\w+\])`;
const ENDINGS = new RegExp(String.raw`^\^?\.\*(${PLAIN}*)(?:\((${PLAIN}+(?:\|${PLAIN}+)*)\))?\$?$`);

/** Patterns for the whole path, or nothing for any other shape. In the basic dialects `\(` groups and `(` does not. */
export function globsOfRegex(regex: string, isExtended: boolean): string[] | undefined {
  const extended = isExtended ? regex : regex.replace(/\\?[(|)]/g, (mark) => mark[1] ?? `\\${mark}`);
  const [, stem, endings = ''] = ENDINGS.exec(extended) ?? [];
  if (stem === undefined) return undefined;
  return endings.split('|').map((ending) => `*${stem}${ending}`.replace(/\\?\./g, (dot) => dot[1] ?? '?'));
}
