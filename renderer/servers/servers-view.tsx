import { useOverview } from '../gateway/overview.ts';
import { Page, PageBody } from '../ui/page.tsx';

export function ServersView() {
  const { servers } = useOverview();
  return (
    <Page title="Servers">
      <PageBody>
        <table aria-label="Servers">
          <tbody>
            {servers.map(({ name, health }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{health.state}</td>
                <td>{'problem' in health && health.problem.message}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </PageBody>
    </Page>
  );
}
