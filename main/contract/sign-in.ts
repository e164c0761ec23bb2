import { z } from 'zod';
import { returns } from './call.ts';
import { serverName } from './servers.ts';

export const signInCalls = {
  'signIn.status': returns<{ signedIn: boolean }>().given(serverName),
  /** Starts a sign-in, or joins the one under way. Whoever called opens the URL. */
  'signIn.begin': returns<{ url: string }>().given(serverName),
  /** Answers when that sign-in has ended. */
  'signIn.wait': returns().given(serverName),
  /** Finishes it from a pasted redirect address, where the browser is on another machine. */
  'signIn.paste': returns().given(serverName.extend({ redirect: z.string() })),
  /** Forgets the tokens and the client registration. */
  'signIn.forget': returns().given(serverName),
};
