import { Bot, Code, Plus } from 'lucide-react';
import { useAgents } from '../gateway/use-agents.ts';
import { Button } from '../ui/button.tsx';
import { useOpenDialog } from '../ui/dialog-host.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { ProblemNotice } from '../ui/notice.tsx';
import { Page, PageBody } from '../ui/page.tsx';
import { SnippetDialog } from './snippet-dialog.tsx';
import { TokenDialog } from './token-dialog.tsx';
import { TokenTable } from './token-table.tsx';

export function AgentsView() {
  const open = useOpenDialog();
  const { value: agents, problem } = useAgents();
  return (
    <Page
      title="Agents"
      aside={agents?.length ? `${agents.filter(({ connected }) => connected).length} connected` : null}
      actions={
        <>
          <Button icon={Code} onPress={() => open((close) => <SnippetDialog onClose={close} />)}>
            Snippets
          </Button>
          <Button variant="primary" icon={Plus} onPress={() => open((close) => <TokenDialog onClose={close} />)}>
            Create token
          </Button>
        </>
      }
    >
      <PageBody>
        <ProblemNotice problem={problem} />
        {agents?.length === 0 && (
          <EmptyState icon={Bot} title="No agents yet">
            Create a token, and paste its snippet into the agent.
          </EmptyState>
        )}
        {agents && agents.length > 0 && <TokenTable agents={agents} />}
      </PageBody>
    </Page>
  );
}
