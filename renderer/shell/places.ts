import { Activity, Bot, KeyRound, Server, Settings, SquareKanban } from 'lucide-react';
import { ServersView } from '../servers/servers-view.tsx';

/** The sidebar, in order. A place's id is the first part of its routes. */
export const PLACES = [
  { id: 'servers', title: 'Servers', Icon: Server, View: ServersView },
  { id: 'board', title: 'Board', Icon: SquareKanban, View: ServersView },
  { id: 'agents', title: 'Agents', Icon: Bot, View: ServersView },
  { id: 'activity', title: 'Activity', Icon: Activity, View: ServersView },
  { id: 'secrets', title: 'Secrets', Icon: KeyRound, View: ServersView },
  { id: 'settings', title: 'Settings', Icon: Settings, View: ServersView },
] as const;
