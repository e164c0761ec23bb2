import type { RemoteSpec } from '../config/server-plan.ts';
import type { Handlers } from '../contract/call.ts';
import type { signInCalls } from '../contract/sign-in.ts';
import type { SignIns } from '../upstream/oauth/sign-ins.ts';

interface Deps {
  signIns: SignIns;
  /** Throws a Failure for an unknown or stdio server. */
  remoteSpec(name: string): RemoteSpec;
}

export const signInHandlers = ({ signIns, remoteSpec }: Deps): Handlers<typeof signInCalls> => ({
  'signIn.status': ({ name }) => ({ signedIn: signIns.isSignedIn(name, remoteSpec(name)) }),
  'signIn.begin': async ({ name }) => ({ url: await signIns.begin(name, remoteSpec(name)) }),
  'signIn.wait': ({ name }) => signIns.wait(name),
  'signIn.paste': ({ name, redirect }) => signIns.paste(name, redirect),
  'signIn.forget': ({ name }) => signIns.forget(name, remoteSpec(name)),
});
