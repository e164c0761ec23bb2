@echo off
rem The `patchbay` command of the packaged app: the app's own binary, run as Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Patchbay.exe" "%~dp0..\app.asar\out\cli\patchbay.js" %*
