// `parapet init` and `parapet trust`.
import type { Command } from 'commander';

export function register(_program: Command): void {}
