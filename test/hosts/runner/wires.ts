// The four model APIs that the hosts speak, each as far as a scripted tool call needs.
import type { Step } from './model.ts';

// biome-ignore lint/suspicious/noExplicitAny: four foreign request formats, of which a few fields are read
export type Body = Record<string, any>;

interface Wire {
  path: RegExp;
  tools(body: Body): string[];
  history(body: Body): Body[];
  /** An entry of the history that the model wrote. */
  isOwn(entry: Body): boolean;
  /** The stream's events: the tool call, or with no step a last word. */
  reply(step: Step | undefined, id: string, body: Body): (Body | string)[];
}

const LAST_WORD = 'done';
const namesOf = (tools: Body[] = []): string[] => tools.map((tool) => tool.name ?? tool.function?.name ?? tool.type);

const messages: Wire = {
  path: /^\/v1\/messages(\?|$)/,
  tools: (body) => namesOf(body.tools),
  history: (body) => body.messages,
  isOwn: ({ role }) => role === 'assistant',
  reply(step, id, { model }) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = step
      ? [
          { type: 'tool_use', id, name: step.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(step.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: LAST_WORD },
        ];
    return [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: step ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

const chat: Wire = {
  ...messages,
  path: /^\/v1\/chat\/completions/,
  reply(step, id, { model }) {
    const chunk = (choice: Body): Body => ({
      id,
      object: 'chat.completion.chunk',
      created: 1,
      model,
      choices: [{ index: 0, ...choice }],
    });
    const call = step && { name: step.name, arguments: JSON.stringify(step.input) };
    const said = call ? { tool_calls: [{ index: 0, id, type: 'function', function: call }] } : { content: LAST_WORD };
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    return [
      chunk({ delta: { role: 'assistant', ...said }, finish_reason: null }),
      { ...chunk({ delta: {}, finish_reason: step ? 'tool_calls' : 'stop' }), usage },
      '[DONE]',
    ];
  },
};

function responseItem(step: Step | undefined, id: string): Body {
  if (!step)
    return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: LAST_WORD, annotations: [] }] };
  return typeof step.input === 'string'
    ? { type: 'custom_tool_call', call_id: id, name: step.name, input: step.input }
    : { type: 'function_call', call_id: id, name: step.name, arguments: JSON.stringify(step.input) };
}

const responses: Wire = {
  path: /^\/v1\/responses/,
  tools: messages.tools,
  history: (body) => body.input,
  isOwn: ({ role, type }) => role === 'assistant' || type === 'function_call' || type === 'custom_tool_call',
  reply(step, id, { model }) {
    const item = { id: `item_${id}`, status: 'completed', ...responseItem(step, id) };
    const response = { id: `response_${id}`, object: 'response', created_at: 1, model };
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
      { type: 'response.output_item.added', output_index: 0, item },
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: { ...response, status: 'completed', output: [item], usage } },
    ].map((event, sequence_number) => ({ ...event, sequence_number }));
  },
};

const gemini: Wire = {
  path: /:streamGenerateContent/,
  tools: (body) => namesOf(body.tools?.flatMap((group: Body) => group.functionDeclarations ?? [])),
  history: (body) => body.contents,
  isOwn: ({ role }) => role === 'model',
  reply(step) {
    const part = step ? { functionCall: { name: step.name, args: step.input } } : { text: LAST_WORD };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
};

export const WIRES: readonly Wire[] = [messages, chat, responses, gemini];
