import type { CallPayload } from '../contract/activity.ts';
import { ClippedText } from './clipped-text.ts';

const MAX_CALLS = 200;
const MAX_BYTES = 4 * 1024 * 1024;
const MAX_LENGTH = 32_768;

interface Entry {
  /** Its id is filled in once it is stored. */
  row: { id: number };
  request: ClippedText;
  reply: ClippedText;
}

const bytesOf = (entry: Entry | undefined): number => (entry ? entry.request.bytes + entry.reply.bytes : 0);

/** The arguments and results of the latest calls. They never reach the disk. */
export class RecentPayloads {
  #entries: Entry[] = [];
  #bytes = 0;

  add(row: { id: number }, request: string, reply: string): void {
    const entry = { row, request: new ClippedText(request, MAX_LENGTH), reply: new ClippedText(reply, MAX_LENGTH) };
    this.#entries.push(entry);
    this.#bytes += bytesOf(entry);
    while (this.#entries.length > MAX_CALLS || this.#bytes > MAX_BYTES) this.#bytes -= bytesOf(this.#entries.shift());
  }

  read(id: number, scrub: (text: string) => string): CallPayload | null {
    // Ids start again after a damaged file is set aside, so the last match is the right one.
    const entry = this.#entries.findLast(({ row }) => row.id === id);
    if (!entry) return null;
    const request = entry.request.read(scrub);
    const reply = entry.reply.read(scrub);
    return { request: request.text, reply: reply.text, truncated: request.truncated || reply.truncated };
  }
}
