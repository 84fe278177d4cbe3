import * as v from 'valibot';
import { exemptions, nonEmptyText, protections, Setting } from '../setting.ts';

export const scope = {
  allowedPrefixes: new Setting<string[] | null>(
    'Folders that may be read and written besides the project. Once set, even empty, anything outside is denied.',
    v.nullable(v.array(nonEmptyText)),
    null,
    (current, wanted) => wanted?.filter((prefix) => current?.includes(prefix)) ?? current,
  ),
  holyFiles: protections('Path patterns whose change is pointed out.', nonEmptyText),
  authors: exemptions('Email addresses whose commits may be pushed.'),
};
