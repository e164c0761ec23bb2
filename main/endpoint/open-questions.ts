import { randomUUID } from 'node:crypto';
import { type JsonObject, objectOf, stringOf } from '../protocol/json.ts';
import { ERROR, notification, RpcError } from '../protocol/messages.ts';

/** An agent that has gone away never answers, and the server's call would wait for ever. */
const PATIENCE_MS = 10 * 60_000;

/** The requests that have been put to one legacy caller. */
export class OpenQuestions {
  readonly #open = new Map<string, (answer: JsonObject) => void>();

  ask(send: (message: JsonObject) => boolean, question: JsonObject, withdrawals: AbortSignal[]): Promise<JsonObject> {
    // Random, so that an answer to a question from before a restart fits nothing.
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }: JsonObject) => {
        this.#open.delete(id);
        clearTimeout(timer);
        for (const signal of withdrawals) signal.removeEventListener('abort', withdraw);
        if (error) reject(RpcError.from(error));
        else resolve(objectOf(result));
      };
      const withdraw = () => {
        send(notification('notifications/cancelled', { requestId: id }));
        settle(unanswered('The agent gave no answer.'));
      };
      const timer = setTimeout(withdraw, PATIENCE_MS).unref();
      for (const signal of withdrawals) signal.addEventListener('abort', withdraw);
      this.#open.set(id, settle);
      if (withdrawals.some(({ aborted }) => aborted)) settle(unanswered('The call was cancelled.'));
      else if (!send({ jsonrpc: '2.0', id, ...question }))
        settle(unanswered('The agent has no stream open on which to ask it.'));
    });
  }

  answer(message: JsonObject): void {
    this.#open.get(stringOf(message.id) ?? '')?.(message);
  }

  refuseAll(): void {
    for (const settle of this.#open.values()) settle(unanswered('The agent has gone.'));
  }
}

const unanswered = (message: string): JsonObject => ({ error: { code: ERROR.gateway, message } });
