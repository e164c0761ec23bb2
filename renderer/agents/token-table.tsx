import { CircleDashed, CircleDot } from 'lucide-react';
import { clientLook } from '../../main/contract/client-look.ts';
import type { AgentInfo } from '../../main/contract/tokens.ts';
import { call } from '../gateway/call.ts';
import { formatNumber } from '../text/format.ts';
import { AgentBadge, StatusLabel } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { useConfirm } from '../ui/confirm.tsx';
import { Table } from '../ui/table.tsx';
import { TimeAgo } from '../ui/time.tsx';

const COLUMNS = [
  { title: 'Token' },
  { title: 'Client' },
  { title: 'Status', width: 122 },
  { title: 'Last seen', width: 104 },
  { title: 'Calls', width: 84, className: 'numeric' },
  { title: 'Actions', hideTitle: true, width: 88 },
];

export function TokenTable({ agents }: { agents: AgentInfo[] }) {
  const confirm = useConfirm();
  const revoke = (name: string) =>
    confirm({
      title: `Revoke ${name}?`,
      message: 'The agent that holds this token is cut off at once, and needs a new one to come back.',
      verb: 'Revoke',
      action: () => call('token.revoke', { name }),
    });

  return (
    <Table label="Tokens" columns={COLUMNS}>
      {agents.map(({ name, client, connected, lastSeen, calls }) => (
        <tr key={name}>
          <th scope="row">
            <AgentBadge name={client ?? name} label={name} />
          </th>
          <td className="truncate muted">{client && clientLook(client).label}</td>
          <td>
            {connected ? (
              <StatusLabel label="Connected" tone="good" Icon={CircleDot} />
            ) : (
              <StatusLabel label={lastSeen ? 'Away' : 'Never used'} tone="neutral" Icon={CircleDashed} />
            )}
          </td>
          <td className="muted">{lastSeen !== null && <TimeAgo at={lastSeen} />}</td>
          <td className="numeric">{formatNumber(calls)}</td>
          <td>
            <div className="row-actions">
              <Button size="small" variant="quiet" aria-label={`Revoke ${name}`} onPress={() => revoke(name)}>
                Revoke
              </Button>
            </div>
          </td>
        </tr>
      ))}
    </Table>
  );
}
