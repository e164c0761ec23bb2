import { FileSymlink } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { useLinkFile } from '../servers/linked-files.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { useAttempt } from '../ui/toast.tsx';

/** Takes a file dropped anywhere on the window. */
export function FileDrop() {
  const attempt = useAttempt();
  const linkFile = useLinkFile();
  const [over, setOver] = useState(false);

  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files') || event.defaultPrevented) return setOver(false);
    event.preventDefault();
    // Moving between two elements also fires dragleave, but then names the next one.
    setOver(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
    if (event.type !== 'drop') return;
    for (const file of event.dataTransfer.files) void attempt(() => linkFile(window.patchbay.pathOf(file)));
  });

  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  if (!over) return null;
  return (
    <div className="file-drop">
      <EmptyState icon={FileSymlink} title="Drop to link this agent.yaml">
        Nothing starts until you have seen and approved it.
      </EmptyState>
    </div>
  );
}
