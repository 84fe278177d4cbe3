// Just enough of the zip format to take one file out of a wheel, and to make a wheel of a few small ones.
import { gzipSync, inflateRawSync } from 'node:zlib';

const LOCAL_HEADER = 0x04034b50;
const CENTRAL_HEADER = 0x02014b50;
const END = 0x06054b50;
const MAX_FILE_BYTES = 16 * 1024 * 1024;

function fields(...pairs: [width: 2 | 4, value: number][]): Buffer {
  return Buffer.concat(
    pairs.map(([width, value]) => {
      const field = Buffer.alloc(width);
      field.writeUIntLE(value, 0, width);
      return field;
    }),
  );
}

export function zip(files: Record<string, string>): Buffer {
  const bodies: Buffer[] = [];
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const name = Buffer.from(path);
    // gzip wraps the deflated bytes and ends with their checksum and size, all of which a zip needs.
    const gzipped = gzipSync(content);
    const packed = gzipped.subarray(10, -8);
    const [checksum, size] = [gzipped.readUInt32LE(gzipped.length - 8), gzipped.readUInt32LE(gzipped.length - 4)];
    const header = fields(
      [2, 20],
      [2, 0],
      [2, 8],
      [2, 0],
      [2, 33],
      [4, checksum],
      [4, packed.length],
      [4, size],
      [2, name.length],
      [2, 0],
    );
    const body = Buffer.concat([fields([4, LOCAL_HEADER]), header, name, packed]);
    directory.push(
      fields([4, CENTRAL_HEADER], [2, 20]),
      header,
      fields([2, 0], [2, 0], [2, 0], [4, 0], [4, offset]),
      name,
    );
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const end = fields(
    [4, END],
    [4, 0],
    [2, bodies.length],
    [2, bodies.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...bodies, listing, end]);
}

/** The text of the first file whose path matches. Throws on a damaged archive. */
export function unzipOne(archive: Buffer, wanted: RegExp): string | undefined {
  let at = archive.readUInt32LE(archive.lastIndexOf(fields([4, END])) + 16);
  while (archive.readUInt32LE(at) === CENTRAL_HEADER) {
    const nameLength = archive.readUInt16LE(at + 28);
    if (wanted.test(archive.toString('utf8', at + 46, at + 46 + nameLength))) {
      const local = archive.readUInt32LE(at + 42);
      const start = local + 30 + archive.readUInt16LE(local + 26) + archive.readUInt16LE(local + 28);
      const packed = archive.subarray(start, start + archive.readUInt32LE(at + 20));
      return String(
        archive.readUInt16LE(at + 10) === 0 ? packed : inflateRawSync(packed, { maxOutputLength: MAX_FILE_BYTES }),
      );
    }
    at += 46 + nameLength + archive.readUInt16LE(at + 30) + archive.readUInt16LE(at + 32);
  }
  return undefined;
}
