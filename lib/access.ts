import { accessSync, constants } from 'node:fs';

export function canAccess(path: string, mode: 'R_OK' | 'W_OK' | 'X_OK'): boolean {
  try {
    accessSync(path, constants[mode]);
    return true;
  } catch {
    return false;
  }
}
