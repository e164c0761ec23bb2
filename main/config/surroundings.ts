export { type Readers as Sources, ValueSources as Surroundings } from './value-sources.ts';
