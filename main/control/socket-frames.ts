import type { Socket } from 'node:net';
import { limits } from '../contract/limits.ts';
import { readLines } from '../protocol/lines.ts';

/** Room for the largest message, escaped once more. */
const LONGEST_FRAME = 3 * limits.messageBytes;

/** Control traffic is one JSON value a line. Returns the function that sends one. */
export function exchangeFrames<Frame>(socket: Socket, receive: (frame: Frame) => void): (frame: unknown) => void {
  const reader = readLines({
    limit: LONGEST_FRAME,
    overflow: () => socket.destroy(),
    line(text) {
      try {
        receive(JSON.parse(text));
      } catch {
        socket.destroy();
      }
    },
  });
  // An error is followed by `close`, which both sides handle.
  socket.on('data', reader.feed).on('error', () => {});
  return (frame) => {
    if (socket.writableLength > limits.messageBytes) socket.destroy();
    else if (socket.writable) socket.write(`${JSON.stringify(frame)}\n`);
  };
}
