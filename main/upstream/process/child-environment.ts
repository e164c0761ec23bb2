const INHERITED = new RegExp(
  `^(${[
    // Who and where the user is.
    'HOME|USER|LOGNAME|SHELL|TERM|PATH|TMPDIR|TZ|LANG|LANGUAGE|LC_[A-Z]+|XDG_[A-Z]+_(HOME|DIRS?)',
    // The screen, for servers that drive a browser.
    'DISPLAY|WAYLAND_DISPLAY|XAUTHORITY',
    // Company networks.
    '(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE',
    // Where launchers find their runtimes.
    'NVM_DIR|(VOLTA|PNPM|JAVA|CARGO|RUSTUP)_HOME|ASDF_(DATA_)?DIR|MISE_DATA_DIR|(PYENV|DOTNET)_ROOT|DOCKER_(HOST|CONTEXT)',
    // Windows.
    'SYSTEM(ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|TE?MP|USER(NAME|PROFILE)|HOME(DRIVE|PATH)|(LOCAL)?APPDATA',
    'PROGRAM(DATA|FILES(\\(X86\\))?)|PROCESSOR_ARCHITECTURE',
  ].join('|')})$`,
  'i',
);

/** A child gets only what programs need in order to run, and its own entry's variables: never another server's key. */
export function childEnvironment(
  user: NodeJS.ProcessEnv,
  own: Record<string, string>,
  platform: NodeJS.Platform,
): NodeJS.ProcessEnv {
  const entries = [...Object.entries(user).filter(([name]) => INHERITED.test(name)), ...Object.entries(own)];
  // Windows ignores the case of names, so `Path` and `PATH` must not both be given.
  return Object.fromEntries(entries.map(([name, value]) => [platform === 'win32' ? name.toUpperCase() : name, value]));
}
