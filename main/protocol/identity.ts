import { version } from '../../package.json';

/** How Patchbay names itself to agents and to servers. */
export const IDENTITY = { name: 'patchbay', title: 'Patchbay', version };
