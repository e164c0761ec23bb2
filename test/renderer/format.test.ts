import { expect, test } from 'vitest';
import { formatAgo, formatBytes, formatDuration, pathTail } from '../../renderer/text/format.ts';

test('a figure moves to the next unit before it would round up to it', () => {
  expect([0.42, 9.96, 999.6, 59_960, 61_000].map(formatDuration)).toEqual([
    '0.4 ms',
    '10 ms',
    '1.0 s',
    '1 min 0 s',
    '1 min 1 s',
  ]);
  expect([999, 1000, 999_960].map(formatBytes)).toEqual(['999 B', '1.0 kB', '1.0 MB']);
});

test('a time a little ahead of the clock is just now', () => {
  const minutesAgo = (minutes) => formatAgo(0, minutes * 60_000);
  expect([-1, 59, 60, 1440].map(minutesAgo)).toEqual(['just now', '59 min ago', '1 h ago', '1 day ago']);
});

test('a Windows path is shortened too', () => {
  expect(pathTail('C:\\code\\shop\\agent.yaml')).toBe('shop/agent.yaml');
});
