appId: dev.patchbay.app
productName: Patchbay
artifactName: patchbay-${version}-${os}-${arch}.${ext}
icon: assets/icon.png
electronLanguages: [en-US, en]

# Both native packages ship binaries that load in Node and Electron alike. Everything else is bundled into out/.
npmRebuild: false
files:
  - out
  - assets/tray/*.png
  - assets/window-icon.png
  - "!**/node_modules/**"
  - from: node_modules
    to: node_modules
    filter:
      - keytar/{package.json,LICENSE.md,lib/*}
      - "@photostructure/sqlite/{package.json,LICENSE,dist/index.cjs}"
      - "{keytar,@photostructure/sqlite}/prebuilds/${platform}-${arch}/!(*.musl.node)"
      # The SQLite package finds its binary with this.
      - node-gyp-build/{package.json,LICENSE,*.js}
asarUnpack: ["**/*.node"]

electronFuses:
  # The `patchbay` command is this binary, run as Node.
  runAsNode: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # The window has no cookies, and a key for them would bring up a keychain prompt.
  enableCookieEncryption: false
  # Flipping a fuse breaks the signature, without which Apple silicon runs nothing.
  resetAdHocDarwinSignature: true

mac:
  target: [dmg, zip]
  category: public.app-category.developer-tools
  extraResources: &command
    - from: assets/bin/patchbay
      to: bin/patchbay

win:
  target: [nsis]
  extraResources:
    - from: assets/bin/patchbay.cmd
      to: bin/patchbay.cmd

linux:
  target: [deb, AppImage, tar.gz]
  # The plain name belongs to the command.
  executableName: patchbay-desktop
  syncDesktopName: true
  category: Development
  maintainer: The Patchbay authors
  extraResources: *command

deb:
  recommends: [gnome-keyring | kwalletmanager | keepassxc]
  fpm: [assets/bin/patchbay=/usr/bin/patchbay]
