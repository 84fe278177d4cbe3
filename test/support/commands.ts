// Seeded shell commands that can do no harm: besides builtins and plain wrappers they name only recording programs,
// and paths that are relative to a scratch folder and never lead out of it.
import { quote } from '../../lib/shell/quote.ts';

/** Each appends its folder and arguments to a log. `rec-say` also prints its arguments, and `rec-fail` exits with 1. */
export const RECORDERS = ['rec-a', 'rec-b', 'rec-say', 'rec-fail'];
export const FOLDERS = ['sub', 'sub/deep', 'other', 'two words'];
export const FILES = { 'a.txt': 'one\ntwo three\n', 'b.txt': 'four\n', '.hidden': '', 'sub/c.txt': 'five\n' };

const NAMES = ['va', 'vb', 'vc'];
const TEXTS = ['x', 'yy', 'a.txt', 'sub/c.txt', '-f', '--k=v', 'p q', ' r  s ', '', '*.txt', 'a:b', "it's", 'say "hi"'];
const ODD_TEXTS = ['$va', '`z`', 'b\\c', '#', ';', '{m,n}', '~', 'é', 'l1\nl2', '!'];

export function randomSource(seed) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const below = (count) => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % count;
  };
  return { below, pick: (options) => options[below(options.length)] };
}

export const doubleQuoted = (text) => `"${text.replace(/["$`\\]/g, '\\$&')}"`;
const escaped = (text) => (text === '' || text.includes('\n') ? quote(text) : text.replace(/[^\w./=-]/g, '\\$&'));
const ansiQuoted = (text) => `$'${text.replace(/['\\]/g, '\\$&').replace(/\n/g, '\\n').replace(/x/g, '\\x78')}'`;

/** Ways to write a text as one word. */
export const QUOTINGS = [quote, doubleQuoted, escaped, ansiQuoted];

export function generateCommand(seed) {
  const { below, pick } = randomSource(seed);
  const any = (...makers) => pick(makers)();
  const some = (make, most) => Array.from({ length: 1 + below(most) }, make);
  let serial = 0;

  const name = () => pick(NAMES);
  const quoted = (text) => pick(QUOTINGS)(text);
  const literal = () => quoted(pick(below(5) ? TEXTS : ODD_TEXTS));
  const bare = () => pick(['x', 'yy', 'sub', 'a.txt', 'k/l.m']);
  const operator = () =>
    any(
      () =>
        pick([':-', '-', ':+', '+', ':=', '=']) +
        any(
          bare,
          () => `$${name()}`,
          () => '"p q"',
        ),
      () => pick(['#*/', '##*.', '%.*', '%%/*', '#x', '%?', '/x/w', '//y/', '/#a/b', '/%t/u', ':1', ':0:2', ': -1']),
      () => pick(['^^', '^', ',,']),
    );
  const expansion = (depth) =>
    any(
      () => `\${${name()}}`,
      () => `\${${name()}}`,
      () => `\${${name()}${operator()}}`,
      () =>
        pick([
          `\${#${name()}}`,
          '${1}',
          '${2:-x}',
          '${2}',
          '${rest}',
          '$@',
          '$*',
          '$#',
          '${@:2}',
          '$?',
          '$((1 + 2 * 3))',
          '${n}',
        ]),
      () => pick(['${list[@]}', '${list[*]}', '${list[1]}', '${list}', '${#list[@]}', '${list[@]:1}', '${!ref}']),
      () => (depth > 0 ? `$( ${printer(depth - 1)} )` : '$(pwd)'),
      () => pick([`\`echo ${bare()}\``, '${PWD##*/}', '$(basename "$PWD")', `$(dirname ${bare()})`]),
    );
  const part = (depth) =>
    any(
      literal,
      bare,
      () => expansion(depth),
      () => `"${expansion(depth)}"`,
      () => `"${bare()} ${expansion(depth)}"`,
    );
  const word = (depth) =>
    below(8)
      ? some(() => part(depth), below(3) ? 1 : 2).join('')
      : pick(['*.txt', 'sub/*', '?.txt', '[ab].txt', 'no*match', '*/', 'x{1,2}', '{a,b}.txt', '{1..3}', '{x,}y']);
  const words = (depth) => some(() => word(depth), 3).join(' ');
  const printer = (depth) =>
    any(
      () => `echo ${bare()} ${words(depth)}`,
      () => `printf ${pick(["'%s\\n'", "'%s '", '%s-%s'])} ${words(depth)}`,
      () => `rec-say ${words(depth)}`,
      () => `${statement(depth)}; echo ${bare()}`,
      () => pick(['cat a.txt', 'pwd', 'cat < b.txt', 'echo a.txt | tr a b']),
    );

  const program = () => {
    const recorder = pick(RECORDERS);
    return below(4)
      ? recorder
      : any(
          () => quoted(recorder),
          () => `r"ec"-${recorder.slice(4)}`,
          () => `\\${recorder}`,
        );
  };
  const wrapper = () =>
    pick(['env', 'env va=e', 'env -u vb', 'env --', 'nice', 'nice -n 1', 'timeout 60', 'timeout -s KILL 60', 'nohup']);
  // The serial number ties what bash ran to the one place in the command that can have predicted it.
  const call = (depth) => `${program()} id${serial++} ${words(depth)}`;
  const simple = (depth) =>
    any(
      () => `rec-b id${serial++} ${pick(['"$va" "$vb" "$vc"', '"$va" "$vb" "$vc"', '"$@"', '"${list[@]}"'])}`,
      () => call(depth),
      () => `${some(wrapper, 2).join(' ')} ${call(depth)}`,
      () =>
        `${pick(['command', 'time', '!', `${name()}=${part(0)}`])} ${call(depth)}`.replace(/^(time|!) .*/s, '{ $&; }'),
      () => `${call(depth)} ${pick(['>/dev/null', '2>&1', '</dev/null', `<<< ${bare()}`])}`,
      () => `{ run=${pick(RECORDERS)}; ${pick(['$run', '"$run"', '${run}'])} id${serial++} ${words(depth)}; }`,
    );
  const assignment = (depth) =>
    any(
      () => `${name()}=${part(depth)}`,
      () => `${name()}=${literal()}`,
      () => `${pick(['export', 'declare', 'declare -x'])} ${name()}=${part(depth)}`,
      () => `${name()}+=${part(depth)}`,
      // Inside `<( )` bash 5.2 misreads an element with an escaped blank, so there are none.
      () => `${pick(['list=', 'list+='])}(${words(depth).replaceAll('\\ ', '_')})`,
      () =>
        pick([`unset ${name()}`, `export ${name()}`, `ref=${name()}`, 'shift', `list[1]=${bare()}`, 'n=$((n + 1))']),
      () => `set -- ${words(depth)}`,
      () => `read -r ${name()} ${pick(['', 'rest'])} <<< ${literal()}`,
      () =>
        pick([
          `printf -v ${name()} %s ${bare()}`,
          'IFS=:',
          'unset IFS',
          '((n++))',
          'let n=4',
          'set -f',
          'shopt -s nullglob',
          'shopt -s dotglob',
        ]),
    );
  const move = () =>
    any(
      () => `cd ${quoted(pick([...FOLDERS, 'deep', 'missing']))}`,
      () => `cd ${pick(['"$ROOT"', '"$ROOT/sub/.."', '"$ROOT"/other', '- >/dev/null', './sub/deep/..'])}`,
      () => pick(['pushd sub >/dev/null', 'popd >/dev/null']),
    );
  const condition = (depth) =>
    any(
      () => simple(depth),
      () => pick(['true', 'false', '[ -f a.txt ]', '[ -d missing ]', `[ -n "$${name()}" ]`, `[[ $${name()} == x* ]]`]),
      move,
    );
  const nested = (depth) => {
    const inner = list(depth);
    const tag = `END${serial++}`;
    return any(
      () => `bash -c ${quoted(inner)}`,
      () => `${pick(['', `${wrapper()} `, `${name()}=${bare()} `])}bash -c ${quoted(inner)} zero ${words(0)}`,
      () => `eval ${quoted(inner)}`,
      () => `printf '%s\\n' ${quoted(inner)} | bash`,
      () => `bash <<< ${quoted(inner)}`,
      () => `{ bash <<'${tag}'\n${inner}\n${tag}\n}`,
      () => `{ bash <<${tag}\n${inner.replace(/[$`\\]/g, '\\$&')}\n${tag}\n}`,
      () => `{ code=${quoted(inner)}; ${pick(['eval', 'bash -c'])} "$code"; }`,
      () =>
        `{ printf '%s\\n' ${quoted(inner)} > "$ROOT/../${tag}.sh"; ${pick(['bash', '.', 'source'])} "$ROOT/../${tag}.sh"; }`,
      () => `( trap ${quoted(inner)} EXIT; ${statement(0)} )`,
    );
  };
  const leave = (keyword) => (below(3) ? '' : `${condition(0)} && ${keyword}; `);
  const compound = (depth) => {
    const id = serial++;
    return any(
      () => `( ${list(depth)} )`,
      () => `{ ${list(depth)}; }`,
      () => `if ${condition(depth)}; then ${list(depth)}; ${below(2) ? `else ${list(depth)}; ` : ''}fi`,
      () => `for ${name()} in ${words(0)}; do ${leave(pick(['break', 'continue']))}${list(depth)}; done`,
      () => `for ((i${id} = 0; i${id} < 2; i${id}++)); do ${list(depth)}; done`,
      () => `{ w${id}=; while [ "$w${id}" != ... ]; do w${id}=$w${id}.; ${list(depth)}; done; }`,
      () => `while read -r ${name()}; do ${list(depth)}; done < "$ROOT/a.txt"`,
      () => `${printer(0)} | while read -r ${name()}; do ${list(depth)}; done`,
      () => `case ${part(0)} in x*) ${list(depth)} ${pick([';;', ';&', ';;&'])} *) ${list(depth)} ;; esac`,
      () =>
        `{ f${id}() { ${below(2) ? `local ${name()}=${part(0)}; ` : ''}${leave('return')}${list(depth)}; }; ${some(() => `f${id} ${words(0)}`, 2).join('; ')}; }`,
      () => `${statement(depth)} | ${statement(depth)}`,
      () => `{ { ${list(depth)}; } & wait; }`,
      () => `cat <( ${list(depth)} ) >/dev/null`,
      () => `${printer(0)} | xargs ${pick(['', '-n1 ', '-n 2 ', '-r ', '-0 '])}${call(0)}`,
      () => `${printer(0)} | xargs -I% ${call(0)} pre-%`,
      () =>
        `find ${pick(['.', 'sub'])} -name '*.txt' ${pick(['-exec', '-execdir'])} ${call(0)} {} ${pick(['\\;', '+'])}`,
      () => `env -C ${quoted(pick(FOLDERS))} ${call(0)}`,
      () => `( ${statement(0)}; exec ${call(0)} )`,
      () => nested(depth),
      () => nested(depth),
      () => nested(depth),
    );
  };
  function statement(depth) {
    if (depth > 0 && below(5) < 2) return compound(depth - 1);
    return any(
      () => simple(depth),
      () => simple(depth),
      () => assignment(depth),
      () => assignment(depth),
      move,
    );
  }
  function list(depth) {
    return some(() => statement(depth), 3).reduce(
      (text, next) => text + pick(['; ', '; ', '\n', ' && ', ' || ']) + next,
    );
  }

  const start = NAMES.filter(() => below(4)).map((variable) => `${variable}=${literal()}; `);
  return `${start.join('')}${list(1 + below(3))}; ${call(1)} "$va" "$vb" "$vc"`;
}
