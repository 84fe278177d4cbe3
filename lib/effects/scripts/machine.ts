// Gives names, members and calls their meaning. It runs nothing: library functions are looked up in tables.
import { isLiteral, UNKNOWN } from '../../shell/unknowns.ts';
import { mayWipe, wipeCommand } from './library/clients.ts';
import { FILES } from './library/files.ts';
import { OUTSIDE } from './library/outside.ts';
import { PATHS } from './library/paths.ts';
import { CONSTANTS, TEXT } from './library/text.ts';
import type { Script } from './script.ts';
import { type Behaviour, byName, type Listed, listOf, nothing, type Value } from './values.ts';

const FUNCTIONS = byName(FILES, PATHS, OUTSIDE, TEXT);
const VALUES = byName(CONSTANTS);
const PROPERTIES = /^(?:Path\.(?:parent|name)|\.length|__dirname)$/;
const SAME_MODULE = /^(?:promises|default|buffer)$/;
const GLOBAL_SCOPE = /^(?:globalThis|global|builtins|CORE)$/;
// Past this many steps a loop's body is read once, for an unknown item, so that the cost stays linear.
const STEPS_IN_DETAIL = 200_000;

export const moduleNamed = (name: string): Value => ({
  text: UNKNOWN,
  name: name.replace(/^(?:node|bun|npm):|\/promises?$|-extra$/g, ''),
});

const chainOf = ({ chain, name, self }: Value): string | undefined => chain ?? (self ? undefined : name);
const chained = (value: Value, step: string): string | undefined => chainOf(value)?.concat(step).slice(0, 200);

export class Machine {
  readonly variables = new Map<string, Value>();
  /** Modules whose names were all imported. */
  readonly opened = new Set<string>();
  steps = 0;

  constructor(readonly script: Script) {}

  get inDetail(): boolean {
    return this.steps < STEPS_IN_DETAIL;
  }

  named(name: string): Value {
    const known = this.variables.get(name) ?? this.constant(name);
    if (known) return known;
    const module = [...this.opened].find((opened) => FUNCTIONS.has(`${opened}.${name}`));
    const value = { text: UNKNOWN, name: module ? `${module}.${name}` : name };
    // Perl's `open` fills in a name that nothing has set.
    if (this.script.language === 'perl') this.variables.set(name, value);
    return value;
  }

  private constant(name: string): Value | undefined {
    const behaviour = VALUES.get(name) ?? (PROPERTIES.test(name) ? FUNCTIONS.get(name) : undefined);
    return behaviour && this.apply(behaviour, listOf([]));
  }

  member(owner: Value, key: string): Value {
    const field = owner.fields?.get(key);
    if (field) return field;
    if (owner.name && !owner.self) {
      if (SAME_MODULE.test(key)) return owner;
      if (GLOBAL_SCOPE.test(owner.name)) return this.named(key);
      const name = `${this.script.counted(owner.name)}.${key.replace(/Sync$/, '')}`;
      return this.constant(name) ?? { text: UNKNOWN, name };
    }
    if (owner.type === 'Environment' && /^[A-Z_]|_/.test(key) && !FUNCTIONS.has(`Environment.${key}`)) {
      return { text: this.script.variable(key), self: owner };
    }
    // Ruby's `File.read` takes a path, and an open file's `read` does not.
    const typed = owner.type !== 'File' && FUNCTIONS.has(`${owner.type}.${key}`);
    const method = {
      text: this.script.derived([owner]),
      name: `${typed ? owner.type : ''}.${key}`,
      self: owner,
      chain: chained(owner, `.${key}`),
    };
    return PROPERTIES.test(method.name) ? this.call(method, listOf([])) : method;
  }

  index(owner: Value, keys: Listed): Value {
    const key = keys.items[0]?.text ?? UNKNOWN;
    if (owner.type === 'Environment') return { text: this.script.variable(key), self: owner };
    if (owner.name === 'Dir') return this.call(this.member(owner, 'glob'), keys);
    if (owner.name && !owner.self && isLiteral(key)) return this.member(owner, key);
    const [from] = keys.fields.keys();
    if (owner.items && from && keys.items.length === 0) return this.list(owner.items.slice(Number(from)));
    const item = /^\d+$/.test(key) ? owner.items?.[Number(key)] : owner.fields?.get(key);
    return item ?? { text: this.script.derived([owner]), self: owner, chain: chained(owner, '[]') };
  }

  list(items: Value[], fields = new Map<string, Value>()): Listed {
    this.steps += items.length;
    return { items, fields, text: this.script.derived([...items, ...fields.values()]) };
  }

  /** What a loop over the value sees. */
  itemsOf(value: Value): Value[] {
    if (value.type === 'Environment' && this.script.language === 'python') return [nothing()];
    const items = this.inDetail && !value.fields?.size ? value.items : undefined;
    // Any other empty list may have been filled in a way that was not followed.
    return items && (items.length > 0 || value.type === 'Matches')
      ? [...items]
      : [{ text: this.script.derived([value]) }];
  }

  /** Whether a language that needs no brackets takes this for a call. */
  isCallable(value: Value): boolean {
    return (
      !!value.call ||
      mayWipe(chainOf(value)) ||
      (value.name !== undefined && (!!value.self || !!this.behaviourOf(value.name)))
    );
  }

  private behaviourOf(name: string): Behaviour | undefined {
    return FUNCTIONS.get(`${this.script.language}:${name}`) ?? FUNCTIONS.get(name);
  }

  call(callee: Value, args: Listed): Value {
    const { name = '', self } = callee;
    if (callee.call) return callee.call(args.items);
    if (/^(?:require|import|__import__|importlib\.import_module)$/.test(name)) {
      const module = args.items[0]?.text ?? '';
      return module.endsWith('.json') ? { text: this.script.read(module) } : moduleNamed(module);
    }
    const items = self ? [self, ...args.items] : args.items;
    const ownMethod = self && this.script.language === 'python' && this.variables.get(name.slice(1))?.call;
    if (ownMethod) return ownMethod(items);
    const behaviour = this.behaviourOf(name);
    if (behaviour) return this.apply(behaviour, { ...args, items });
    const chain = chainOf(callee);
    if (mayWipe(chain)) this.script.run(wipeCommand(chain, args));
    return this.callUnlisted(callee, args);
  }

  private callUnlisted(callee: Value, args: Listed): Value {
    const { name = '', self } = callee;
    // A function that is handed to another is taken to be called, as by `forEach` or `then`.
    const subjects = name === '.then' && self ? [self] : this.itemsOf(self ?? args.items[1] ?? nothing());
    const callback = args.items.find((arg) => arg.call || (arg.name && !arg.self && this.behaviourOf(arg.name)));
    const results = callback ? subjects.map((subject) => this.call(callback, listOf([subject]))) : [];
    if (/^\.(?:filter|select|reject|sort)$/.test(name) && self) return self;
    if (name === '.slice' && self?.items) return this.list(self.items.slice(Number(args.items[0]?.text)));
    if (name === '.then') return results[0] ?? nothing();
    return callback ? this.list(results) : { text: self ? callee.text : UNKNOWN, chain: chained(callee, '()') };
  }

  private apply(behaviour: Behaviour, args: Listed): Value {
    const result = behaviour(args, this.script) ?? UNKNOWN;
    const value = typeof result === 'string' ? { text: result } : result;
    this.script.counted(value.text);
    return value;
  }
}
