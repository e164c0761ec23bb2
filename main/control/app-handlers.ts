import type { AppDependencies, otherApps } from '../agents/other-apps.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { appCalls } from '../contract/apps.ts';
import type { Handlers } from '../contract/call.ts';

type Apps = ReturnType<typeof otherApps>;

interface Dependencies extends Omit<AppDependencies, 'switchOff'> {
  catalog: Pick<Catalog, 'policy' | 'setPolicy'>;
  changed(): void;
}

export function appHandlers({ catalog, changed, ...deps }: Dependencies): Handlers<typeof appCalls> {
  const switchOff = (server: string, tools: string[]) =>
    catalog.setPolicy(server, { off: [...new Set([...catalog.policy(server).off, ...tools])] });

  let loading: Promise<Apps> | undefined;
  /** Loaded on first use, to keep the parsers out of the gateway's start. */
  const apps = () =>
    (loading ??= import('../agents/other-apps.ts').then((loaded) => loaded.otherApps({ ...deps, switchOff })));

  let queue: Promise<unknown> = Promise.resolve();
  /** One change at a time, so that a double click makes one token and one entry. */
  function change<Result>(work: (apps: Apps) => Promise<Result>): Promise<Result> {
    const result = queue.then(apps).then(work).finally(changed);
    queue = result.catch(() => undefined);
    return result;
  }

  return {
    'app.snippets': async (choice) => (await apps()).snippets(choice),
    'app.list': async () => (await apps()).connections.list(),
    'app.preview': async (request) => (await apps()).connections.preview(request),
    'app.apply': ({ revision, ...request }) => change(({ connections }) => connections.apply(request, revision)),
    'app.updateAll': () => change(({ connections }) => connections.updateAll()),
    'import.preview': async (source) => (await apps()).importer.preview(source),
    'import.apply': ({ servers, answers, ...source }) =>
      change(({ importer }) => importer.apply(source, servers, answers)),
  };
}
