import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { ChangeSet, type Text } from '@codemirror/state';
import { EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useEffectEvent, useRef } from 'react';
import type { Diagnostic } from '../../main/contract/config.ts';
import { applyEdits, shownText, type TextEdit } from './saved-text.ts';

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--accent-text)' },
  { tag: [tags.comment, tags.punctuation, tags.separator], color: 'var(--text-muted)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.labelName, tags.typeName], color: 'var(--warning)' },
]);

const look = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: 'var(--text-small) / 1.65 var(--font-mono)' },
  '.cm-content': { caretColor: 'var(--text)', padding: '8px 0' },
  '.cm-gutters': { border: 'none', background: 'var(--surface-sunken)', color: 'var(--text-muted)' },
  '.cm-activeLine': { background: 'var(--hover)' },
  '.cm-tooltip': { border: '1px solid var(--border-strong)', background: 'var(--surface-raised)', maxWidth: '480px' },
});

const lineOf = (doc: Text, line: number) => doc.line(Math.max(1, Math.min(line, doc.lines)));

interface YamlInputProps {
  /** The file's text when editing began. */
  saved: string;
  /** Where the cursor should go. Each new object moves it. */
  cursor: { line: number };
  diagnostics: Diagnostic[];
  onChange: (text: string) => void;
  onSave: () => void;
}

export function YamlInput({ saved, cursor, diagnostics, ...on }: YamlInputProps) {
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const onChange = useEffectEvent(on.onChange);
  const onSave = useEffectEvent(() => {
    on.onSave();
    return true;
  });

  useEffect(() => {
    const doc = shownText(saved);
    let changes = ChangeSet.empty(doc.length);
    const view = new EditorView({
      doc,
      parent: container.current ?? undefined,
      extensions: [
        EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>('meta[property="csp-nonce"]')?.nonce ?? ''),
        EditorView.contentAttributes.of({ 'aria-label': 'YAML text', tabindex: '0' }),
        EditorView.lineWrapping,
        [lintGutter(), lineNumbers(), highlightActiveLine(), history(), yaml(), syntaxHighlighting(colours), look],
        keymap.of([{ key: 'Mod-s', run: () => onSave() }, ...defaultKeymap, ...historyKeymap]),
        EditorView.updateListener.of((update) => {
          if (!update.docChanged) return;
          changes = changes.compose(update.changes);
          const edits: TextEdit[] = [];
          changes.iterChanges((from, to, _from, _to, insert) => edits.push({ from, to, insert: insert.toString() }));
          onChange(applyEdits(saved, edits));
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [saved]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const anchor = lineOf(view.state.doc, cursor.line).to;
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    view.focus();
  }, [cursor]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const marks = diagnostics.map(({ line, severity, message, fix }) => {
      const { from, to, text } = lineOf(view.state.doc, line);
      return { from: Math.max(from, to - text.trimStart().length), to, severity, message: `${message} ${fix}` };
    });
    view.dispatch(setDiagnostics(view.state, marks));
  }, [diagnostics]);

  return <div ref={container} className="yaml-input" />;
}
