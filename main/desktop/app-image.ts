/** The AppImage file that this app runs from, if any. */
export function appImage(): string | undefined {
  const { APPIMAGE, APPDIR } = process.env;
  // An editor or terminal that is itself an AppImage passes both variables on to what it starts.
  return APPDIR && process.execPath.startsWith(`${APPDIR}/`) ? APPIMAGE : undefined;
}
