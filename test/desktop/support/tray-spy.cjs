// Preloaded into the app. The tray stays real, but Electron has no way to read back what it shows.
const { Tray } = require('electron');

globalThis.tray = {};
for (const [method, key] of Object.entries({ setImage: 'image', setContextMenu: 'menu' })) {
  const original = Tray.prototype[method];
  Tray.prototype[method] = function (value) {
    globalThis.tray[key] = value;
    return original.call(this, value);
  };
}
