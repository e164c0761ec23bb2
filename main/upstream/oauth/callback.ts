import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { codeOf, Failure } from '../../contract/problem.ts';

/** For a client that the entry names: its redirect address was given to the provider beforehand. */
export const USUAL_PORT = 7343;

const PATH = '/callback';
export const redirectUriAt = (port: number): string => `http://127.0.0.1:${port}${PATH}`;

export interface Callback {
  redirectUri: string;
  /** Stops listening. A page that is being answered still arrives. */
  close(): void;
}

// The texts are fixed: nothing that a provider sends reaches the page.
function show(response: ServerResponse, status: number, title: string, text: string): void {
  response.writeHead(status, {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
    'cache-control': 'no-store',
    connection: 'close',
  });
  response.end(`<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>Patchbay</title>
<body style="font: 16px system-ui; text-align: center; margin-top: 30vh"><h1>${title}</h1><p>${text}</p>`);
}

/**
 * Waits on loopback for the browser's return, on the first of `ports` that is free; 0 is any port.
 * `redeem` gives undefined for a visit that does not belong to the sign-in.
 */
export async function listenForRedirect(
  ports: number[],
  redeem: (params: URLSearchParams) => Promise<void> | undefined,
): Promise<Callback> {
  let answering: Promise<unknown> = Promise.resolve();
  const server = createServer(({ method, url = '' }, response) => {
    const ours = method === 'GET' && url.startsWith(`${PATH}?`);
    const redeeming = ours ? redeem(new URLSearchParams(url.slice(PATH.length))) : undefined;
    if (!redeeming) return show(response, 400, 'Not this sign-in', 'Start the sign-in again from Patchbay.');
    answering = new Promise((resolve) => response.once('close', resolve));
    redeeming.then(
      () => show(response, 200, 'Signed in', 'You can close this tab.'),
      () => show(response, 400, 'The sign-in failed', 'Go back to Patchbay to see why.'),
    );
  });

  let cause: string | undefined;
  for (const port of ports) {
    cause = await once(server.listen(port, '127.0.0.1'), 'listening').then(() => undefined, codeOf);
    const address = server.address();
    if (address === null || typeof address === 'string') continue;
    return {
      redirectUri: redirectUriAt(address.port),
      close() {
        server.close();
        // Browsers open spare connections and leave them idle.
        void answering.then(() => server.closeAllConnections());
      },
    };
  }
  throw new Failure({
    code: 'oauth-port-busy',
    message: `Port ${ports[0]}, where the browser returns after a sign-in, cannot be used (${cause}).`,
    fix: 'Finish other sign-ins or stop the program that holds it, or change oauth.callback_port.',
  });
}
