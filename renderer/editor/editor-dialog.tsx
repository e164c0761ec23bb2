import './editor.css';
import { useState } from 'react';
import { EntryEditor } from './entry-editor.tsx';
import { FileEditor } from './file-editor.tsx';

export interface EditorTarget {
  file: string;
  line?: number;
  /** The entry to show in the form, or null for a new one. Without it there is only the file's text. */
  form?: { server: string | null };
}

export function EditorDialog({ file, line, form, onClose }: EditorTarget & { onClose: () => void }) {
  const [asText, setAsText] = useState(false);
  const onSwitch = form && (() => setAsText(!asText));
  if (form && !asText) return <EntryEditor server={form.server} onSwitch={onSwitch} onClose={onClose} />;
  return <FileEditor file={file} line={line} onSwitch={onSwitch} onClose={onClose} />;
}
