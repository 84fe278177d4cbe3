import * as v from 'valibot';
import { nonEmptyText, protections, Setting } from '../setting.ts';

const holyFile = v.union([
  nonEmptyText,
  v.strictObject({ path: nonEmptyText, ask: v.optional(v.boolean()), reason: v.optional(nonEmptyText) }),
]);

export type HolyFile = v.InferOutput<typeof holyFile>;

const nullableList = v.nullable(v.array(nonEmptyText));

export const scope = {
  allowedPrefixes: new Setting<string[] | null>(
    'Folders that may be read and written besides the project. Once set, even empty, anything outside is denied.',
    nullableList,
    null,
    (current, wanted) => wanted?.filter((prefix) => current?.includes(prefix)) ?? current,
  ),
  holyFiles: protections<HolyFile>(
    'Path patterns whose change is pointed out. An entry `{ "path", "ask": true, "reason" }` asks instead.',
    holyFile,
  ),
  authors: new Setting<string[] | null>(
    'Email addresses, or `*@domain`, whose commits may be pushed. Unset: your own, and those already on a remote.',
    nullableList,
    null,
    (current, wanted) => current?.filter((author) => wanted?.includes(author) ?? true) ?? null,
  ),
};
