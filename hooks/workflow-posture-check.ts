// `pull_request_target` runs a workflow with the repository's secrets on behalf of anyone who opens a pull request.
import { dirname, resolve } from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { Call } from '../lib/call.ts';
import { describePath } from '../lib/changes.ts';
import type { Write } from '../lib/effects/effect.ts';
import { type Example, type Gate, type Match, rule } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import type { Selection } from '../lib/selection.ts';
import { isLiteral } from '../lib/shell/unknowns.ts';

const TRIGGER = 'pull_request_target';
const WORKFLOW = /\/\.github\/workflows\/[^/]+\.ya?ml$/i;
const WORKFLOW_FOLDER = /\/\.github(?:\/workflows)?$/i;
const IN_BROKEN_YAML = /^[-? \t'"]{0,80}(?:on['"]? ?:[^#\r\n]{0,500})?pull_request_target\b/m;
// Comments, comparisons, and what a substitution or a deletion looks for.
const NOT_AN_ADDITION = [
  /(?<![^\s])#.*/g,
  /[=!]= ?\\?['"]pull_request_target/g,
  /(?<![a-z])s([/|#@,])[^/|#@,\n]{0,200}pull_request_target[^/|#@,\n]{0,200}\1/g,
  /\bdel\([^()\n]{0,200}\)|pull_request_target:?\/ ?d\b/g,
];

const mentionsTrigger = (text: string): boolean =>
  /(?:request|[&1}])_target\b/.test(NOT_AN_ADDITION.reduce((rest, pattern) => rest.replace(pattern, ''), text));

function hasTrigger(text: string | undefined): boolean {
  // Only an escape can spell the trigger in other letters.
  if (!text?.includes(TRIGGER) && !text?.includes('\\')) return false;
  return parseAllDocuments(text.replace(/\r\n?/g, '\n'), { merge: true, uniqueKeys: false, logLevel: 'silent' }).some(
    (document) => {
      try {
        const workflow = document.toJS();
        // YAML 1.1 reads the key `on` as true.
        const events = [workflow?.on, workflow?.true].flat();
        const names = events.flatMap((event) => (event instanceof Object ? Object.keys(event) : String(event).trim()));
        return names.includes(TRIGGER) || (document.errors.length > 0 && IN_BROKEN_YAML.test(text));
      } catch {
        return IN_BROKEN_YAML.test(text);
      }
    },
  );
}

/** When the result cannot be told: the edit itself, and the arguments of the programs that produce the text. */
function ingredients(write: Write, text: string, { unknowns }: Call): string {
  const producers = unknowns.behind(text).flatMap(({ from }) => (from ? [from.input ?? '', ...from.args] : []));
  return [write.fragment ?? '', ...producers].join('\n');
}

function adds(path: string, content: string | undefined, write: Write, call: Call): Match {
  const text = content && call.unknowns.reveal(content);
  const isTold = text !== undefined && isLiteral(text);
  if (!hasTrigger(text) && (isTold || !mentionsTrigger(ingredients(write, text ?? '', call)))) return false;
  const isRenamed = call.effects.some(
    (effect) => effect.kind === 'delete' && effect.movedTo === path && WORKFLOW.test(effect.path),
  );
  if (hasTrigger(call.disk.text(isRenamed ? (write.copyOf ?? path) : path))) return false;
  const name = describePath(path, call);
  return `This adds the ${TRIGGER} trigger to ${name}, which would run with the repository's secrets and write token for anyone's pull request.`;
}

/** A whole folder is copied, moved or linked into place. */
function addsInFolder(write: Write, source: string, call: Call): Match {
  const below = /workflows$/i.test(write.named) ? '' : '/workflows';
  const { disk } = call;
  return disk
    .namesIn(source + below)
    .filter((name) => WORKFLOW.test(`${write.named}${below}/${name}`))
    .map((name) => adds(`${write.path}${below}/${name}`, disk.text(`${source}${below}/${name}`), write, call))
    .find(Boolean);
}

/** One edit is made to each file that `find` selects. */
function addsInSelection(write: Write, selection: Selection, call: Call): Match {
  if (!mentionsTrigger(write.fragment ?? '')) return false;
  const workflows = selection.list().paths.filter((path) => WORKFLOW.test(path));
  return workflows.map((path) => adds(path, undefined, write, call)).find(Boolean);
}

/** The files come from another program, and may be workflows. */
function mayBeWorkflows(write: Write, call: Call): boolean {
  const origin = `${write.path}\n${ingredients({ ...write, fragment: '' }, write.path, call)}`;
  if (/\.github(?:\/workflows|\/?$)/m.test(origin)) return true;
  return /\*\.y\S{0,3}ml/.test(origin);
}

const written = (content: string, name = 'labels.yml'): Example => ({
  tool: 'Write',
  input: { file_path: `.github/workflows/${name}`, content },
});

export const guard: Gate = {
  name: 'workflow-posture-check',
  summary: `Keeps the ${TRIGGER} trigger out of GitHub workflows.`,
  posture: 'closed',
  rules: [
    rule({
      id: 'workflow/pull-request-target',
      verdict: 'deny',
      why: `A workflow on ${TRIGGER} runs with the repository's secrets and write token for anyone's pull request.`,
      instead: 'Use the pull_request trigger. If the job needs secrets, ask the user to add the trigger.',
      stops: [
        written(`on: ${TRIGGER}\n`, 'parapet-canary.yml'),
        written('on: [push, "pull_request_\\x74arget"]\n'),
        `sed -i 's/push/${TRIGGER}/' .github/workflows/ci.yml`,
      ],
      passes: [written(`# never ${TRIGGER}\non: pull_request\n`), `echo 'on: ${TRIGGER}' > docs/ci.md`],
      on: 'write',
      matches(write, call) {
        if (write.change === 'attributes') return false;
        const source = write.linkTo === undefined ? write.copyOf : resolve(dirname(write.path), write.linkTo);
        if (WORKFLOW.test(write.named) || WORKFLOW.test(write.path)) {
          return adds(write.path, write.content ? write.content() : source && call.disk.text(source), write, call);
        }
        if (source && WORKFLOW_FOLDER.test(write.named)) return addsInFolder(write, source, call);
        if (write.selection) return addsInSelection(write, write.selection, call);
        return !write.known && mayBeWorkflows(write, call) && adds(write.path, write.content?.(), write, call);
      },
    }),
  ],
};

runAlone(guard, import.meta);
