import { existsSync } from 'node:fs';
import { join, posix, sep, win32 } from 'node:path';
import { type FoundServer, programOf } from './found-server.ts';
import { type Piece, WHICH_FOLDER } from './pieces.ts';

type Server = FoundServer<Piece[]>;

/** These do their work in the folder that they are started in, unless an argument names another. */
const PROJECT_COMMAND =
  /^((npm|pnpm|yarn|bun|uv|poetry|pipenv|go|cargo|dotnet|deno) (run|start|task)|docker compose|make|bundle exec)\b/;
const NAMES_FOLDER = /^(--(directory|project|prefix|cwd|manifest-path|file)|-[Cf])(=|$)/;
const DOTTED = /(^|=)\.{1,2}([\\/]|$)/;
const SCRIPT = /^[\w-][\w./\\-]*\.([cm]?[jt]s|py|rb|sh|jar|php)$/;

const leadOf = (pieces: Piece[] | undefined): string => (pieces?.[0]?.kind === 'text' ? pieces[0].text : '');
const isRelative = (path: string): boolean =>
  path !== '' && !posix.isAbsolute(path) && !win32.isAbsolute(path) && !path.startsWith('~');

function needsFolder(server: Server, folder: string | undefined): boolean {
  const command = leadOf(server.command);
  const args = server.args.map(leadOf);
  if (isRelative(command) && /[\\/]/.test(command)) return true;
  if ([...args, ...Object.values(server.env).map(leadOf)].some((value) => DOTTED.test(value))) return true;
  if (args.some((arg) => NAMES_FOLDER.test(arg))) return false;
  const runsScript = /^(node|bun|deno|tsx|python[\d.]*|py|ruby|bash|sh|java|php|uv)$/.test(programOf(command));
  if (runsScript && args.some((arg) => SCRIPT.test(arg))) return true;
  if (folder === undefined) return false;
  const isThere = (arg: string) =>
    [folder, join(folder, 'node_modules', '.bin')].some((root) => existsSync(join(root, arg)));
  return (
    PROJECT_COMMAND.test(`${programOf(command)} ${args[0]}`) || args.some((arg) => isRelative(arg) && isThere(arg))
  );
}

/**
 * An agent starts a server in the project's folder, and Patchbay has no such folder. So an entry that depends on it is
 * given it, or asks for it. Any other entry stays free of it, and is the same server in every project.
 */
export function anchored(server: Server, folder: string | undefined): Server {
  const base: Piece[] = [folder === undefined ? WHICH_FOLDER : { kind: 'text', text: folder }];
  const absolute = (pieces: Piece[] | undefined): Piece[] | undefined => {
    const lead = leadOf(pieces);
    if (!pieces || !isRelative(lead)) return pieces;
    const rest = lead.replace(/^\.([\\/]|$)/, '');
    return [...base, { kind: 'text', text: rest || pieces.length > 1 ? sep + rest : '' }, ...pieces.slice(1)];
  };
  const cwd = absolute(server.cwd) ?? (server.command && needsFolder(server, folder) ? base : undefined);
  return { ...server, cwd, envFile: absolute(server.envFile), caFile: absolute(server.caFile) };
}
