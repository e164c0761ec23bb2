import type { CatalogEntry } from '../../../main/contract/catalog.ts';
import { isRecord } from '../../text/exact-json.ts';

/** A resource is known by its URI, and those of one server often start alike, so it is shown under its `name`. */
export function titleOf({ name, sent }: CatalogEntry): string {
  const definition: unknown = JSON.parse(sent);
  return (isRecord(definition) && typeof definition.name === 'string' && definition.name) || name;
}
