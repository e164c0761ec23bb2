/** The Desktop Entry Specification escapes an argument twice: once inside its quotes, and once as a string value. */
const quote = (argument: string): string =>
  `"${argument.replace(/["`$\\]/g, '\\$&')}"`.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('%', '%%');

export const desktopEntry = (command: string[]): string => `[Desktop Entry]
Type=Application
Name=Patchbay
Comment=Keeps your MCP servers running for every agent
Icon=patchbay-desktop
Exec=${command.map(quote).join(' ')}
`;
