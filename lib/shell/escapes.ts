const NAMED: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  E: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
  "'": "'",
  '"': '"',
};
const ESCAPE = /\\(?:x([\da-fA-F]{1,2})|u([\da-fA-F]{1,4})|U([\da-fA-F]{1,8})|([0-7]{1,3})|(.))/gs;

/** Backslash escapes as `$'…'`, `printf` and `echo -e` read them. */
export const decodeEscapes = (text: string): string =>
  text.replace(ESCAPE, (whole, byte, short, long, octal, letter) => {
    if (letter !== undefined) return NAMED[letter] ?? whole;
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long, 16);
    return code > 0x10ffff ? whole : String.fromCodePoint(code);
  });
