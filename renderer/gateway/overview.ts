import { createContext } from 'react';
import type { Overview } from '../../main/contract/servers.ts';
import { useProvided } from '../ui/use-provided.ts';

export const OverviewContext = createContext<Overview | null>(null);

/** The gateway's address, servers and diagnostics, kept live by the shell. */
export const useOverview = (): Overview => useProvided(OverviewContext);
