// pip.conf and setup.cfg, which Python's configparser reads.
import { decode } from 'ini';
import type { Table } from '../../../fields.ts';

/** A section, or an option with the lines that are blank or indented further. */
const ENTRY = /^([ \t]*)(?:(\[.+?\]).*|([^\s=:][^=:\n]*)[=:](.*(?:\n(?:\1[ \t].*|[ \t]*$))*))/gm;

export const keyOf = (name: string): string => name.toLowerCase().replaceAll('_', '-').replace(/^--/, '');

/** `ini` knows no value of several lines, and cuts one at `;` unless it is quoted. */
export const parseIni = (text = ''): Table =>
  decode(
    text
      .replace(/\r\n?/g, '\n')
      .replace(/^[ \t]*[#;].*/gm, '')
      .replace(
        ENTRY,
        (_, _indent, section, key, value) =>
          section ?? `${keyOf(key)}=${JSON.stringify(value.replace(/^[ \t]+/, '').trimEnd())}`,
      ),
  );
