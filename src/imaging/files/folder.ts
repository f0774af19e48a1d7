import { open, readdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { failAs } from '../../platform/errors.js';
import { nameText, pathBytes } from '../../platform/file-names.js';
import type { FrameSet } from '../frame.js';
import { readImage } from './read.js';

/** Also kinds that are not read: such a picture must get an error, and not be passed over. */
const IMAGE_NAME =
  /\.(a?png|jpe?g?|jfif?|jif|mpo|tiff?|webp|bmp|dib|p[abfgpn]m|gif|avif|hei[cf]|hif|jxl|jp2|j2k|exr|hdr|tga|pcx|psd|raw|dng|cr[23]|nef|arw|raf|orf|rw2)$/i;
const IMAGE_START =
  /^(\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP|BM.{4}\0{4}|P[1-6]\s+[\d#]|.{4}ftyp(hei|avi|mif))/s;
/** A file that is still being written, by a browser or by ourselves. */
const UNFINISHED_NAME = /\.(tmp|part|crdownload|png\.\d+)$/i;
const CLUTTER_NAME = /^(\._.*|\.DS_Store|Thumbs\.db|desktop\.ini)$/i;

export const byNumberedName = new Intl.Collator('en', { numeric: true }).compare;

/** What Windows and macOS leave in a folder, and a shell's `*` may pick up. */
export const isClutter = (path: string) => CLUTTER_NAME.test(basename(path));

async function startsLikeImage(path: string): Promise<boolean> {
  const file = await open(pathBytes(path));
  const { buffer } = await file.read({ buffer: Buffer.alloc(16) }).finally(() => file.close());
  return IMAGE_START.test(buffer.toString('latin1'));
}

interface Files {
  images: string[];
  others: string[];
}

async function readFolder(folder: string): Promise<Files & { folders: string[] }> {
  const entries = await readdir(pathBytes(folder), { encoding: 'buffer' }).catch(
    failAs(`Cannot read the folder ${folder}`),
  );
  const names = entries.map(nameText).filter((name) => !name.startsWith('.'));
  const found = { images: [] as string[], others: [] as string[], folders: [] as string[] };
  const paths = names.sort(byNumberedName).map((name) => join(folder, name));
  const kinds = await Promise.all(paths.map((path) => stat(pathBytes(path)).catch(() => undefined)));
  for (const [index, path] of paths.entries()) {
    const mayBeImage = kinds[index]?.isFile() && !UNFINISHED_NAME.test(path);
    if (kinds[index]?.isDirectory()) found.folders.push(path);
    else if (IMAGE_NAME.test(path) || (mayBeImage && (await startsLikeImage(path).catch(() => false))))
      found.images.push(path);
    else found.others.push(path);
  }
  return found;
}

/** The files in a folder, with frame2 before frame10, and then those in its subfolders but for `skipped`. */
export async function listFiles(folder: string, skipped: string[] = []): Promise<Files> {
  // A link may lead back to a folder above it.
  const identify = (path: string) =>
    stat(pathBytes(path)).then(
      ({ dev, ino }) => `${dev} ${ino}`,
      () => path,
    );
  const visited = new Set(await Promise.all([folder, ...skipped].map(identify)));
  async function list(path: string): Promise<Files> {
    const { folders, ...own } = await readFolder(path);
    const lists = [own];
    for (const inner of folders) {
      const identity = await identify(inner);
      if (visited.has(identity)) continue;
      visited.add(identity);
      lists.push(await list(inner));
    }
    return { images: lists.flatMap(({ images }) => images), others: lists.flatMap(({ others }) => others) };
  }
  return list(folder);
}

export async function listImages(folder: string, skipped: string[] = []): Promise<string[]> {
  return (await listFiles(folder, skipped)).images;
}

/** Without those in subfolders, which may hold anything, such as rejects. `onSkipped` hears of each that has some. */
export async function listOwnImages(folder: string, onSkipped: (message: string) => void): Promise<string[]> {
  const { images, folders } = await readFolder(folder);
  for (const inner of folders) {
    const { length } = await listImages(inner, [folder]).catch(() => []);
    if (length > 0)
      onSkipped(`The subfolder ${inner} is left out, with ${length} image${length > 1 ? 's' : ''}.`);
  }
  return images;
}

export async function openImageFolder(folder: string): Promise<FrameSet> {
  const names = await listImages(folder);
  return { names, read: (index) => readImage(names[index]) };
}
