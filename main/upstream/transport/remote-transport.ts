import type { RemoteSpec } from '../../config/server-plan.ts';
import { openHttpClient } from '../network/http-client.ts';
import type { Surroundings } from '../surroundings.ts';
import { HttpTransport } from './http-transport.ts';
import { Remote } from './remote.ts';
import { SseTransport } from './sse-transport.ts';
import type { Transport, TransportEvents } from './transport.ts';

/** The one way into the HTTP code, which a gateway with only local servers never loads. */
export async function remoteTransport(
  kind: 'http' | 'sse',
  name: string,
  spec: RemoteSpec,
  { network, signIns }: Surroundings,
): Promise<(events: TransportEvents) => Transport> {
  const hasOwnAuthorization = Object.keys(spec.headers).some((header) => header.toLowerCase() === 'authorization');
  const credentials = hasOwnAuthorization ? undefined : signIns.credentials(name, spec);
  const remote = new Remote(spec, await openHttpClient(spec, network), credentials);
  return (events) => (kind === 'http' ? new HttpTransport(remote, events) : new SseTransport(remote, events));
}
