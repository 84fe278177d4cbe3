// Deletes that go straight to a service's API.
import { type Rule, rule } from '../../lib/guard.ts';
import { CommandTable, commandShown } from '../../lib/shell/command-table.ts';
import { shown } from '../../lib/text.ts';
import { onlyLooks } from './table-rule.ts';

const CLIENTS = new CommandTable({
  'gh glab': ['api -X=delete|--method=delete'],
  az: ['rest -m=delete|--method=delete'],
});
// What is as easily put back as taken away.
const TRIFLES = /\/(?:labels|reactions|assignees|requested_reviewers|starred|subscription|caches|lock)(?:[/?]|$)/;
const DELETING_PATH = /\/(?:_delete_by_query|delete|destroy|purge)(?:[/?]|$)/;
const DATA_STORE_PORT = /:(?:9200|5984|6333|7700|8123)(?:\/|$)/;
const DELETING_FIELD = /\b(?:(?:delete|destroy)\w{0,60}|\w{1,60}(?:Delete|Destroy))\s{0,9}\(/;

const deletesByGraphql = (text: string): boolean => /\bmutation\b/.test(text) && DELETING_FIELD.test(text);

const FACTS = {
  verdict: 'ask',
  why: 'The request deletes something from a live service.',
  instead: 'Fetch it with GET to show what it is, and let the user confirm.',
} as const;

export const API_RULES: Rule[] = [
  rule({
    ...FACTS,
    id: 'infrastructure/api-delete',
    stops: [
      'curl -X DELETE https://api.example.com/v1/volumes/7',
      `curl https://api.example.com/graphql -d '{"query":"mutation { volumeDelete(id: 7) }"}'`,
    ],
    passes: ['curl -X DELETE localhost:3000/todos/1', 'curl https://example.com/docs/delete'],
    on: 'send',
    matches({ channel, method = 'GET', destination, loopback, body }, { unknowns }) {
      // A server on this machine is the one being developed, unless it is a data store.
      if (channel !== 'request' || (loopback && !DATA_STORE_PORT.test(destination)) || TRIFLES.test(destination))
        return;
      const posts = method === 'POST' && (DELETING_PATH.test(destination) || deletesByGraphql(unknowns.reveal(body)));
      return (method === 'DELETE' || posts) && `The request deletes something at ${shown(unknowns.show(destination))}.`;
    },
  }),
  rule({
    ...FACTS,
    id: 'infrastructure/api-client-delete',
    stops: ['gh api -X DELETE repos/acme/app', `gh api graphql -f query='mutation { deleteIssue(input: {}) { id } }'`],
    passes: ['gh api repos/acme/app/pulls', 'gh api -X DELETE repos/acme/app/issues/1/labels/bug'],
    on: 'invocation',
    programs: CLIENTS.programs,
    matches(invocation, call) {
      const { args, input = '' } = invocation;
      const mutates = args[0] === 'api' && args.includes('graphql') && [...args, input].some(deletesByGraphql);
      if (!mutates && CLIENTS.match(invocation) === undefined) return;
      if (onlyLooks(invocation) || args.some((arg) => TRIFLES.test(arg))) return;
      return `${commandShown(invocation, call)} deletes something from a live service.`;
    },
  }),
];
