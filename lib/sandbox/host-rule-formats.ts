// How each host writes the user's own rules about shell commands.
import { dirname } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { at, listAt, textsAt } from '../fields.ts';
import { fitsWildcards } from '../wildcards.ts';

export interface HostRule {
  /** `pass` is an exception to the rules after it. */
  verdict: 'deny' | 'ask' | 'pass';
  /** As the user wrote it. */
  text: string;
  file: string;
  /** Of the rules that match, the highest decides; of equals, the one read last. */
  rank: number;
  command?: ((command: string) => boolean) | undefined;
  /** A pattern for lib/path-patterns.ts, for files that a command reads or changes. */
  reads?: string;
  changes?: string;
}

export type Format = (text: string, file: string) => HostRule[];

const RANK = { pass: 0, ask: 1, deny: 2 };
const VERDICTS: Readonly<Record<string, HostRule['verdict']>> = {
  deny: 'deny',
  forbidden: 'deny',
  ask: 'ask',
  ask_user: 'ask',
  prompt: 'ask',
};
const verdictOf = (decision: unknown): HostRule['verdict'] => VERDICTS[String(decision)] ?? 'pass';

/** `git push *` and `git push:*` cover a bare `git push` too. A rule about every command still holds after a rewrite. */
function wildcards(written: string): HostRule['command'] {
  const pattern = written.replace(/:\*$/, ' *');
  if (pattern.trim() === '*') return undefined;
  return (command) => fitsWildcards(pattern, command) || fitsWildcards(pattern.replace(/ \*$/, ''), command);
}

/** In these rules `//a` is absolute, and `/a` starts at the project, or for the user's settings at their folder. */
function pathPattern(written: string, file: string): string[] {
  if (written.startsWith('//')) return [written.slice(1)];
  return written.startsWith('/') ? [`.${written}`, dirname(file) + written] : [written];
}

/** `Bash(rm *)`, `Read(./.env)`, `Shell(rm)` */
function toolRules(entries: unknown, verdict: 'deny' | 'ask', file: string, isPrefix = false): HostRule[] {
  return textsAt(entries).flatMap((text): HostRule[] => {
    const [, tool = '', pattern = ''] = /^(\w+)\((.+)\)$/s.exec(text.trim()) ?? [];
    const rule = { verdict, text, file, rank: RANK[verdict] };
    if (tool === 'Read') return pathPattern(pattern, file).map((reads) => ({ ...rule, reads }));
    if (tool === 'Edit') return pathPattern(pattern, file).map((changes) => ({ ...rule, changes }));
    if (tool === 'Bash') return [{ ...rule, command: wildcards(isPrefix ? `${pattern}*` : pattern) }];
    if (!['Shell', 'ShellTool', 'run_shell_command'].includes(tool)) return [];
    return [{ ...rule, command: wildcards(`${pattern.replace(':', ' ')} *`) }];
  });
}

const permissionLists = (lists: unknown, file: string, isPrefix?: boolean): HostRule[] =>
  (['deny', 'ask'] as const).flatMap((verdict) => toolRules(at(lists, verdict), verdict, file, isPrefix));

export const claudeSettings: Format = (text, file) => permissionLists(at(parseJsonc(text), 'permissions'), file);

export const grokConfig: Format = (text, file) => {
  const permission = parseToml(text).permission;
  const tables = listAt(permission, 'rules').flatMap((rule) => {
    const [verdict, pattern] = [verdictOf(at(rule, 'action')), at(rule, 'pattern')];
    const tool = String(at(rule, 'tool')).replace(/^./, (letter) => letter.toUpperCase());
    return verdict === 'pass' || !pattern ? [] : toolRules(`${tool}(${pattern})`, verdict, file, true);
  });
  return [...permissionLists(permission, file, true), ...tables];
};

export const geminiSettings: Format = (text, file) => {
  const settings = parseJsonc(text);
  const excluded = toolRules([at(settings, 'tools', 'exclude'), at(settings, 'excludeTools')].flat(), 'deny', file);
  return excluded.map((rule) => ({ ...rule, rank: Infinity }));
};

/** A rule of a higher tier outranks every priority, which stops at 999, of a lower one. */
export const geminiPolicy =
  (tier: number): Format =>
  (text, file) =>
    listAt(parseToml(text).rule).flatMap((rule) => {
      const tools = textsAt(at(rule, 'toolName') ?? '*');
      if (!tools.includes('run_shell_command') && !tools.includes('*')) return [];
      const facts = {
        verdict: verdictOf(at(rule, 'decision')),
        file,
        rank: tier * 1000 + Number(at(rule, 'priority') ?? 0),
      };
      // The host holds both kinds of expression against the arguments as JSON.
      const expression = (source: string, lead: string): HostRule => {
        const pattern = new RegExp(lead + source);
        return { ...facts, text: source, command: (command) => pattern.test(JSON.stringify({ command })) };
      };
      return [
        ...textsAt(rule, 'commandPrefix').map((text) => ({ ...facts, text, command: wildcards(`${text} *`) })),
        ...textsAt(rule, 'commandRegex').map((source) => expression(source, '"command":"')),
        ...textsAt(rule, 'argsPattern').map((source) => expression(source, '')),
      ];
    });

export const openCodeConfig: Format = (text, file) => {
  const rules = at(parseJsonc(text), 'permission', 'bash');
  return Object.entries(typeof rules === 'object' ? (rules ?? {}) : {}).map(([pattern, decision]) => ({
    ...{ verdict: verdictOf(decision), text: pattern, file, rank: 0 },
    command: wildcards(pattern),
  }));
};

const STARLARK_TEXT = /"(?:[^"\\\n]|\\.)*"|'((?:[^'\\\n]|\\.)*)'|#.*/g;
const PREFIX_PATTERN = /(?:^|\bpattern\s*=)\s*(\[(?:"(?:[^"\\]|\\.)*"|[^[\]"]|\[[^[\]]*\])*\])/;

/** `prefix_rule(pattern = ["git", ["push", "fetch"]], decision = "forbidden")`, written out in full. */
export const codexRules: Format = (text, file) => {
  const plain = text.replace(STARLARK_TEXT, (whole, single?: string) => {
    if (single !== undefined) return JSON.stringify(single);
    return whole.startsWith('#') ? '' : whole;
  });
  return plain.split(/\bprefix_rule\s*\(/).flatMap((call) => {
    const verdict = verdictOf(/\bdecision\s*=\s*"(\w+)"/.exec(call)?.[1]);
    if (verdict === 'pass') return [];
    const written = PREFIX_PATTERN.exec(call)?.[1];
    if (!written) throw new Error('a prefix_rule computes its pattern. Write the pattern out as a list');
    const choices = listAt(parseJsonc(written)).map((choice) => textsAt(choice));
    const command = (line: string): boolean => {
      let rests = [`${line} `];
      for (const words of choices)
        rests = rests.flatMap((rest) =>
          words.flatMap((word) => (rest.startsWith(`${word} `) ? [rest.slice(word.length + 1)] : [])),
        );
      return rests.length > 0;
    };
    return [{ verdict, text: written, file, rank: RANK[verdict], command }];
  });
};
