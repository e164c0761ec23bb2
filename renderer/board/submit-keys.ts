import type { TextFieldProps } from 'react-aria-components';

/** Ctrl+Enter or ⌘Enter, for fields in which Enter starts a new line. */
export const submitKeys =
  (submit: () => unknown): TextFieldProps['onKeyDown'] =>
  (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return event.continuePropagation();
    event.preventDefault();
    submit();
  };
