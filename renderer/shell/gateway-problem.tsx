import { call } from '../gateway/call.ts';
import { useOverview } from '../gateway/overview.ts';
import { useSnapshot } from '../gateway/use-snapshot.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Button } from '../ui/button.tsx';
import { ProblemNotice } from '../ui/notice.tsx';
import { navigate } from './route.ts';

/** Why agents cannot reach the gateway. It stands above every view. */
export function GatewayProblem() {
  const { problem } = useOverview();
  // A gateway that runs without its port has settings. One that could not start at all has none.
  const { value: settings } = useSnapshot('settings.get', {}, { staleOn: ['settings.changed'] });
  if (!problem) return null;
  const retry = () => (settings ? call('settings.set', { port: settings.port }) : call('desktop.retry', {}));
  return (
    <div className="banner">
      <ProblemNotice
        problem={problem}
        action={
          <>
            {settings && <Button onPress={() => navigate('/settings')}>Change port</Button>}
            <ActionButton action={retry}>Try again</ActionButton>
          </>
        }
      />
    </div>
  );
}
