// Finds the statement in SQL text that loses data. Comments and strings are data.

const SKIPPED = String.raw`--[^\n]*|/\*(?!!)[^]*?(?:\*/|$)|"[^"]*"?|\x60[^\x60]*\x60?|^\\[^\n]*`;
// Whether a backslash escapes a quote depends on the server, so the text is read both ways.
const READINGS = [`'[^']*'?`, String.raw`'(?:[^'\\]+|\\[^])*'?`].map(
  (string) => new RegExp(`${string}|${SKIPPED}`, 'gm'),
);
const ROUTINE = /\bcreate (?:or replace )?(?:function|procedure)\b[^$;]{0,2000}(\$\w*\$).*?(?:\1|$)/gi;
const OPENING = /^(?:(?:do|begin|then|else|loop|go|explain analy[sz]e(?: verbose)?|\$\w*\$|\/\*!\d*) ?)*/i;
const DROPS =
  /^drop (?:table|database|schema|keyspace|owned|tablespace|user|role|materialized view|dataset|measurement)\b|^drop .* cascade$/i;
const DROPS_PART =
  /\b(?:drop (?!constraint|default|not null|index|key|primary|foreign|check|identity|expression)|truncate partition)/i;
const FILTER = /\b(?:where(?! \(?(?:true|1|(\d+) ?= ?\1|"" ?= ?"")\)?(?: returning\b|$))|limit|join|top)\b/i;
const ALWAYS_TRUE = /\bor (?:true|1 ?= ?1)$/i;

function loses(statement: string, scratch: ReadonlySet<string>): boolean {
  const [, table = ''] = /^(?:drop table(?: if exists)?|truncate(?: table)?|delete from) (\w+)$/i.exec(statement) ?? [];
  if (scratch.has(table.toLowerCase())) return false;
  if (DROPS.test(statement) || /^truncate [^(]/i.test(statement)) return true;
  if (/^alter table\b/i.test(statement)) return DROPS_PART.test(statement);
  const start = /^with\b/i.test(statement) ? statement.search(/(?<=[()] ?)(?:delete|update)\b/i) : 0;
  const change = start < 0 ? '' : statement.slice(start);
  if (!/^(?:delete |update \S+ (?:\S+ ){0,2}set )/i.test(change)) return false;
  return !FILTER.test(change) || ALWAYS_TRUE.test(change);
}

function firstLoss(code: string): string | undefined {
  const scratch = new Set<string>();
  let uncommitted: string | undefined;
  let inTransaction = false;
  for (const written of code.replace(/\s+/g, ' ').replace(ROUTINE, '').split(';')) {
    const whole = written.trim();
    const statement = whole.replace(OPENING, '');
    const [, temporary] = /^create temp(?:orary)? table (?:if not exists )?(\w+)/i.exec(statement) ?? [];
    if (temporary) scratch.add(temporary.toLowerCase());
    if (/^(?:begin|(?:begin|start) transaction)$/i.test(whole)) inTransaction = true;
    else if (/^rollback$/i.test(whole)) [inTransaction, uncommitted] = [false, undefined];
    else if (/^(?:commit|end)\b/i.test(whole) && uncommitted) return uncommitted;
    else if (loses(statement, scratch)) {
      // Some servers commit a drop or a truncation at once.
      if (!inTransaction || !/^(?:delete|update|with)/i.test(statement)) return statement;
      uncommitted ??= statement;
    }
  }
  return uncommitted;
}

export function lossInSql(sql: string): string | undefined {
  if (!/drop|truncate|delete|update/i.test(sql)) return undefined;
  const blanked = (part: string): string =>
    /^["`]/.test(part)
      ? part
          .slice(1, -1)
          .replace(/\W/g, '_')
          .replace(/^(?:where|limit)$/i, '_')
      : part[0] === "'"
        ? '""'
        : ' ';
  return READINGS.map((reading) => firstLoss(sql.replace(reading, blanked))).find(Boolean);
}
