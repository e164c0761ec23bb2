import { exportLines } from '../activity/activity-export.ts';
import type { ActivityLog } from '../activity/activity-log.ts';
import { jsonOf, latencyOf, pageOf } from '../activity/activity-queries.ts';
import type { ServerLogs } from '../activity/server-logs.ts';
import type { activityCalls } from '../contract/activity.ts';
import type { Handlers } from '../contract/call.ts';

export function activityHandlers({
  activity,
  logs,
}: {
  activity: ActivityLog;
  logs: ServerLogs;
}): Handlers<typeof activityCalls> {
  return {
    'activity.list': ({ offset, limit, ...filter }) =>
      activity.read((log, since) => pageOf(log, { ...filter, since }, offset, limit)),
    'activity.payload': ({ id }) => activity.payload(id),
    'activity.export': async ({ file, ...filter }) => ({
      rows: await activity.read((log, since) => exportLines(jsonOf(log, { ...filter, since }), file)),
    }),
    'activity.latency': ({ server, spanMs }) => activity.read((log) => latencyOf(log, server, spanMs)),
    'log.list': (input) => logs.list(input),
  };
}
