import type { ServerStatus } from '../../main/contract/servers.ts';
import { useOverview } from '../gateway/overview.ts';
import { useOpenDialog } from '../ui/dialog-host.tsx';
import { EditorDialog, type EditorTarget } from './editor-dialog.tsx';

/** The ways into the form and the YAML editor. */
export function useEditors() {
  const open = useOpenDialog();
  const { configFile } = useOverview();
  const edit = (target: EditorTarget) => open((close) => <EditorDialog {...target} onClose={close} />);
  return {
    addServer: () => edit({ file: configFile, form: { server: null } }),
    // A linked file is shared with tools that refuse Patchbay's own keys, which the form would write.
    editServer: ({ name, file, line, linked }: ServerStatus) =>
      edit({ file, line, form: linked ? undefined : { server: name } }),
    editFile: (file: string, line?: number) => edit({ file, line }),
  };
}
