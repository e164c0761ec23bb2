import { useSyncExternalStore } from 'react';

/** Builds a route from its parts: `routeTo('servers', name)`. */
export const routeTo = (...parts: string[]): string => `/${parts.map(encodeURIComponent).join('/')}`;

export function navigate(route: string): void {
  location.hash = route;
}

function onRouteChange(listener: () => void) {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** The parts of the current route: `['board', 'PB-7']` for `/board/PB-7`. */
export function useRoute(): string[] {
  const hash = useSyncExternalStore(onRouteChange, () => location.hash);
  return hash.slice(1).split('/').filter(Boolean).map(decodeURIComponent);
}
