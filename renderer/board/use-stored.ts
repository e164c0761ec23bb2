import { useState } from 'react';

export function readStored<Value>(key: string): Value | undefined {
  const text = localStorage.getItem(`board ${key}`);
  return text === null ? undefined : JSON.parse(text);
}

/** State that outlives the component and the window, as what someone has typed must. `key` must not change. */
export function useStored<Value>(key: string): [Value | undefined, (value: Value | undefined) => void] {
  const [value, setValue] = useState(() => readStored<Value>(key));
  function store(next: Value | undefined) {
    setValue(next);
    if (next === undefined) localStorage.removeItem(`board ${key}`);
    else localStorage.setItem(`board ${key}`, JSON.stringify(next));
  }
  return [value, store];
}
