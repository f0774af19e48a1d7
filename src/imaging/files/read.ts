import { open, readFile, stat } from 'node:fs/promises';
import sharp from 'sharp';
import type { Frame } from '../frame.js';
import { decodeBmp, isBmp, readBmpHeader } from './bmp.js';
import { atDepth, type Decoded } from './depth.js';
import { colourspaceOf, statesFullDepth } from './png.js';
import { decodePnm, isPnm, readPnmHeader } from './pnm.js';
import { checkSize } from './size.js';
import { checkTiffHeader, decodeOddTiff, isTiff } from './tiff.js';

/** Up to here, reading a file whole costs less than looking at its header first. */
const SMALL_FILE_BYTES = 16e6;
/** More than the largest picture takes at 16 bits with alpha. */
const MAX_FILE_BYTES = 1e9;
const JPEG_END = 0xffd9;
const SHARP_OPTIONS = { limitInputPixels: false, autoOrient: true, ignoreIcc: true };

// No picture is decoded twice, so the cache would only hold memory.
sharp.cache(false);

/** Decodes a PNG, JPEG, TIFF or WebP picture to exactly the samples that it holds. */
export async function decodeImage(
  bytes: Uint8Array,
  failOn: 'warning' | 'error' = 'warning',
): Promise<Frame> {
  const image = sharp(bytes, { ...SHARP_OPTIONS, failOn });
  const { width, height, depth, pages = 1, channels: stored } = await image.metadata();
  checkSize(width, height);
  if (depth !== 'uchar' && depth !== 'ushort')
    throw new Error('its samples are signed or floating-point; save it with 8 or 16 unsigned bits');
  // A smaller second page is a preview. One of the same size would go uninspected.
  if (pages > 1 && (await sharp(bytes, { ...SHARP_OPTIONS, page: 1 }).metadata()).width >= width)
    throw new Error(`it holds ${pages} pictures; save each as a file`);
  const deep = depth === 'ushort';
  const channels = stored < 3 ? 1 : 3;
  const { data, info } = await image
    .removeAlpha()
    .toColourspace(colourspaceOf(channels, deep))
    .raw({ depth })
    .toBuffer({ resolveWithObject: true });
  const pixels = deep
    ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2)
    : new Uint8Array(data.buffer, data.byteOffset, data.length);
  return { width: info.width, height: info.height, channels, pixels };
}

async function decode(bytes: Buffer): Promise<Decoded> {
  if (isPnm(bytes)) return decodePnm(bytes);
  if (isBmp(bytes)) return decodeBmp(bytes);
  const odd = isTiff(bytes) ? await decodeOddTiff(bytes) : null;
  if (odd) return odd;
  const frame = await decodeImage(bytes).catch((error: unknown) => {
    // Some USB cameras pad their JPEG data. That warning hides any later one, so the file must end properly.
    const isPadded = / \d extraneous bytes before marker/.test((error as Error).message);
    if (isPadded && bytes.readUInt16BE(bytes.length - 2) === JPEG_END) return decodeImage(bytes, 'error');
    throw error;
  });
  return {
    frame,
    depthIsOpen: frame.pixels instanceof Uint16Array && !statesFullDepth(bytes, frame.channels),
  };
}

async function checkHeader(path: string): Promise<void> {
  const file = await open(path);
  const { buffer: start } = await file.read({ buffer: Buffer.alloc(4096) }).finally(() => file.close());
  if (isPnm(start)) readPnmHeader(start);
  else if (isBmp(start)) readBmpHeader(start);
  else if (isTiff(start)) await checkTiffHeader(path);
  else {
    const { width, height } = await sharp(path, SHARP_OPTIONS).metadata();
    checkSize(width, height);
  }
}

async function readBytes(path: string): Promise<Buffer> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size === 0) throw new Error('it is empty');
  if (stats.size > SMALL_FILE_BYTES) await checkHeader(path);
  if (stats.size > MAX_FILE_BYTES) throw new Error('it is over the limit of 1 GB');
  return readFile(path);
}

/** Gives what `use` makes of the decoded file. Every error names the file. */
export async function withImage<T>(path: string, use: (decoded: Decoded) => T): Promise<T> {
  try {
    return use(await decode(await readBytes(path)));
  } catch (cause) {
    const why = (cause as Error).message
      .split('\n')[0]
      .replace(/^ENOENT.*/, 'there is no such file')
      .replace(/^Input \w+ contains unsupported.*/, 'it is not PNG, JPEG, TIFF, WebP, BMP or PNM');
    throw new Error(`Cannot read the image ${path}: ${why}`, { cause });
  }
}

/** `bits` is how many of its low bits a 16-bit file uses at least, where it does not say so itself. */
export function readImage(path: string, bits?: number): Promise<Frame> {
  return withImage(path, (decoded) => atDepth(decoded, bits));
}
