import type { Context } from '../../call.ts';
import type { Environment } from '../../event.ts';

export interface Result {
  /** `problem`: something is unguarded or blocked. `warning`: it could be safer. */
  state: 'ok' | 'warning' | 'problem';
  detail: string;
  /** Absent when the detail already says what to do. */
  fix?: string | undefined;
}

/** No result means that the check does not apply here. */
export type Check = (context: Context, env: Environment) => Result[] | Promise<Result[]>;

export const ok = (detail: string): Result => ({ state: 'ok', detail });
export const warning = (detail: string, fix?: string): Result => ({ state: 'warning', detail, fix });
export const problem = (detail: string, fix?: string): Result => ({ state: 'problem', detail, fix });
