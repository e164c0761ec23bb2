import type { ServerStatus } from '../../main/contract/servers.ts';
import { call } from '../gateway/call.ts';
import { useAttempt } from '../ui/toast.tsx';
import { Switch } from '../ui/toggles.tsx';

export function ServerSwitch({ server, tabbable = true }: { server: ServerStatus; tabbable?: boolean }) {
  const attempt = useAttempt();
  return (
    <Switch
      aria-label={`Enable ${server.name}`}
      excludeFromTabOrder={!tabbable}
      isSelected={server.health.state !== 'disabled'}
      onChange={(enabled) => attempt(() => call('entry.enable', { name: server.name, enabled }))}
    />
  );
}
