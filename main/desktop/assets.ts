import { join } from 'node:path';
import { app } from 'electron';

export const assetPath = (name: string): string => join(app.getAppPath(), 'assets', name);
