// The least that Electron can run. It gets here only with its libraries, its sandbox and a display.
const { app } = require('electron');

app.whenReady().then(() => app.exit());
