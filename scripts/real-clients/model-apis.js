// The least of each model API that its client accepts. `accepts` picks out the agent's own turns, `events` streams one
// reply (a tool call or, without one, a last word), and `result` finds what the client reports back about a call.

export const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? JSON.stringify(part)).join('\n');

export const anthropicMessages = {
  accepts: (path) => path.endsWith('/v1/messages'),
  events(call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = {
      id: `msg_${call?.id}`,
      type: 'message',
      role: 'assistant',
      model: 'scripted',
      content: [],
      usage,
    };
    const block = call ? { type: 'tool_use', id: call.id, name: call.name, input: {} } : { type: 'text', text: '' };
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
      : { type: 'text_delta', text: 'Done.' };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
  result({ messages }, id) {
    const block = messages.flatMap(({ content }) => content).find((part) => part.tool_use_id === id);
    return block && { text: textOf(block.content), isError: block.is_error === true };
  },
};

export const openaiResponses = {
  accepts: (path) => path.endsWith('/responses'),
  events(call) {
    const item = call
      ? { type: 'custom_tool_call', call_id: call.id, name: call.name, input: call.input }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.created', response: { id: 'response' } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: 'response' } },
    ];
  },
  result({ input }, id) {
    const item = input.find((entry) => entry.call_id === id && 'output' in entry);
    return item && { text: textOf(item.output) };
  },
};

export const openaiChat = {
  accepts: (path, body) => path.endsWith('/chat/completions') && body.tools?.length > 0,
  events(call) {
    if (!call) return [{ choices: [{ index: 0, delta: { content: 'Done.' }, finish_reason: 'stop' }] }];
    const wanted = { name: call.name, arguments: JSON.stringify(call.input) };
    const delta = { tool_calls: [{ index: 0, id: call.id, type: 'function', function: wanted }] };
    return [{ choices: [{ index: 0, delta, finish_reason: 'tool_calls' }] }];
  },
  result({ messages }, id) {
    const message = messages.find((entry) => entry.tool_call_id === id);
    return message && { text: textOf(message.content) };
  },
};

export const geminiContent = {
  accepts: (path) => path.endsWith(':streamGenerateContent'),
  events(call) {
    const part = call ? { functionCall: { id: call.id, name: call.name, args: call.input } } : { text: 'Done.' };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },
  result({ contents }) {
    const answer = contents.flatMap(({ parts }) => parts).findLast((part) => part.functionResponse);
    const response = answer?.functionResponse.response;
    return response && { text: String(response.error ?? response.output ?? ''), isError: 'error' in response };
  },
};
