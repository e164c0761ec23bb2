import { isStrictScopeSuperset, registerClient } from '@modelcontextprotocol/client';
import { Failure } from '../../contract/problem.ts';
import { redirectUriAt, USUAL_PORT } from './callback.ts';
import { converse, type Line } from './conversation.ts';
import type { Client, Provider, SignIn } from './saved-sign-in.ts';

interface Wish {
  provider: Provider;
  redirectUri: string;
  scope: string | undefined;
}

/** The client id that the entry names for this provider, if any. */
export function configuredClientId({ spec: { oauth } }: Line, { metadata }: Provider): string | undefined {
  return oauth.clientId ?? (metadata.client_id_metadata_document_supported ? oauth.clientMetadataUrl : undefined);
}

function stillFits({ provider, client, scope }: SignIn, wish: Wish): boolean {
  const expiry = client.information.client_secret_expires_at;
  return (
    client.registered &&
    provider.metadata.issuer === wish.provider.metadata.issuer &&
    client.redirectUri === wish.redirectUri &&
    !isStrictScopeSuperset(wish.scope, scope) &&
    !(expiry && expiry * 1000 < Date.now())
  );
}

async function register(line: Line, { provider: { metadata }, redirectUri, scope }: Wish): Promise<Client> {
  if (!metadata.registration_endpoint) {
    throw new Failure({
      code: 'oauth-client-needed',
      message: `The provider of ${line.server} admits only apps that were registered with it beforehand.`,
      fix: `Create an app there with the redirect address ${redirectUriAt(line.spec.oauth.callbackPort ?? USUAL_PORT)} and set oauth.client_id, or set a header with an API key.`,
    });
  }
  const offered = metadata.token_endpoint_auth_methods_supported;
  const clientMetadata = {
    client_name: 'Patchbay',
    application_type: 'native',
    redirect_uris: [redirectUri],
    response_types: ['code'],
    grant_types: ['authorization_code', 'refresh_token'].filter(
      (grant) => metadata.grant_types_supported?.includes(grant) ?? true,
    ),
    token_endpoint_auth_method:
      ['none', 'client_secret_basic', 'client_secret_post'].find((method) => offered?.includes(method)) ?? 'none',
  };
  const information = await converse(line, (fetchFn) =>
    registerClient(metadata.issuer, { metadata, clientMetadata, scope, fetchFn }),
  );
  return { information, registered: true, redirectUri };
}

/** The entry's client, else the one registered before, else a new one. */
export async function chooseClient(line: Line, wish: Wish, previous: SignIn | undefined): Promise<Client> {
  const clientId = configuredClientId(line, wish.provider);
  if (clientId === undefined) return previous && stillFits(previous, wish) ? previous.client : register(line, wish);

  // A metadata document is public and good anywhere. A client id and its secret belong to one provider.
  const issuer = previous?.provider.metadata.issuer;
  const sameClient = line.spec.oauth.clientId !== undefined && previous?.client.information.client_id === clientId;
  if (sameClient && issuer !== wish.provider.metadata.issuer) {
    throw new Failure({
      code: 'oauth-provider-changed',
      message: `${line.server} now signs in with ${wish.provider.metadata.issuer}, but its oauth.client_id was used with ${issuer}.`,
      fix: `Set a client id for the new provider. If this one is right for it, run \`patchbay logout ${line.server}\` first.`,
    });
  }
  return { information: { client_id: clientId }, registered: false, redirectUri: wish.redirectUri };
}
