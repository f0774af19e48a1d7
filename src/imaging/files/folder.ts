import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { failAs } from '../../platform/errors.js';
import type { FrameSet } from '../frame.js';
import { readImage } from './read.js';

const IMAGE_NAME = /^[^.].*\.(png|jpe?g|tiff?|webp|bmp|p[bgpn]m)$/i;
const CLUTTER_NAME = /^(\._.*|\.DS_Store|Thumbs\.db|desktop\.ini)$/i;
const byNumberedName = new Intl.Collator('en', { numeric: true }).compare;

/** What Windows and macOS leave in a folder, and a shell's `*` may pick up. */
export const isClutter = (path: string) => CLUTTER_NAME.test(basename(path));

/** The paths of a folder's images, with frame2 before frame10. */
export async function listImages(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(
    failAs(`Cannot read the folder ${folder}`),
  );
  return entries
    .filter((entry) => !entry.isDirectory() && IMAGE_NAME.test(entry.name))
    .map((entry) => entry.name)
    .sort(byNumberedName)
    .map((name) => join(folder, name));
}

export async function openImageFolder(folder: string): Promise<FrameSet> {
  const names = await listImages(folder);
  return { names, read: (index) => readImage(names[index]) };
}
