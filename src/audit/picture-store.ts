import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode } from '../platform/errors.js';
import { comparePositions, type Position } from './records.js';

/** The part of the room that each kind is sure of. What one leaves unused, the others may borrow. */
const SHARES = { reject: 0.65, fault: 0.05, near: 0.1, sample: 0.1, recent: 0.1 };
export type PictureKind = keyof typeof SHARES;
const KINDS = Object.keys(SHARES) as PictureKind[];

const BLOCK_BYTES = 4096;
const FOLDERS_IN_LIMIT = 32;
const LARGEST_FOLDER_BYTES = 16e6;
const FOLDER_NAME = /^(\d+)-(\d+)$/;

/** Named after its first picture. */
interface Folder extends Position {
  /** Relative to the data folder. */
  path: string;
  pictures: number;
  bytes: number;
}

interface Shelf {
  kind: PictureKind;
  bytes: number;
  /** Oldest first. */
  folders: Folder[];
}

export type PictureDeletion = Pick<Folder, 'path' | 'pictures' | 'bytes'>;

const onDisk = (bytes: number) => Math.ceil(bytes / BLOCK_BYTES) * BLOCK_BYTES;

async function namesIn(path: string): Promise<string[]> {
  return readdir(path).catch((error: unknown) => {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error))) return [];
    throw error;
  });
}

/**
 * The files evidence/KIND/BOOT-SEQ/SEQ.png. They are counted and deleted a folder at a time, so there is no
 * index to keep in step after a crash. Calls must not overlap.
 */
export class PictureShelf {
  bytes = 0;
  private readonly shelves: Shelf[] = KINDS.map((kind) => ({ kind, bytes: 0, folders: [] }));

  private constructor(
    private readonly dataDir: string,
    private readonly onDeleted: (deletion: PictureDeletion) => void,
  ) {}

  static async open(dataDir: string, onDeleted: PictureShelf['onDeleted']): Promise<PictureShelf> {
    const pictures = new PictureShelf(dataDir, onDeleted);
    for (const shelf of pictures.shelves) await pictures.count(shelf);
    return pictures;
  }

  /** Gives the picture's path, relative to the data folder. */
  async put(kind: PictureKind, { boot_id, seq }: Position, png: Buffer, limitBytes: number): Promise<string> {
    const neededBytes = onDisk(png.length) + BLOCK_BYTES;
    if (neededBytes > limitBytes) throw new Error('The disk or audit.budget_mb leaves no room for it.');
    await this.shrinkTo(limitBytes - neededBytes);

    const shelf = this.shelves[KINDS.indexOf(kind)];
    const last = shelf.folders.at(-1);
    const hasRoom =
      last?.boot_id === boot_id && last.bytes < Math.min(limitBytes / FOLDERS_IN_LIMIT, LARGEST_FOLDER_BYTES);
    const folder = hasRoom
      ? last
      : { boot_id, seq, path: join('evidence', kind, `${boot_id}-${seq}`), pictures: 0, bytes: 0 };
    await mkdir(join(this.dataDir, folder.path), { recursive: true });
    if (!hasRoom) this.add(shelf, folder);

    const path = join(folder.path, `${seq}.png`);
    await writeFile(join(this.dataDir, path), png, { flush: true }).catch(async (error: unknown) => {
      await rm(join(this.dataDir, path), { force: true });
      throw error;
    });
    folder.pictures++;
    this.grow(shelf, folder, onDisk(png.length));
    return path;
  }

  /** Takes from the kind that is furthest over its share. */
  async shrinkTo(limitBytes: number): Promise<void> {
    while (this.bytes > Math.max(0, limitBytes)) {
      const shelf = this.shelves.reduce((one, other) =>
        other.bytes / SHARES[other.kind] > one.bytes / SHARES[one.kind] ? other : one,
      );
      const [oldest] = shelf.folders;
      const { path, pictures, bytes } = oldest;
      // File by file: all at once would take every thread of the pool, which decodes frames too.
      for (const name of await namesIn(join(this.dataDir, path))) {
        await rm(join(this.dataDir, path, name), { recursive: true, force: true });
      }
      await rm(join(this.dataDir, path), { recursive: true, force: true });
      shelf.folders.shift();
      this.grow(shelf, oldest, -bytes);
      this.onDeleted({ path, pictures, bytes });
    }
  }

  private async count(shelf: Shelf): Promise<void> {
    for (const name of await namesIn(join(this.dataDir, 'evidence', shelf.kind))) {
      const match = FOLDER_NAME.exec(name);
      if (!match) continue;
      const path = join('evidence', shelf.kind, name);
      const files = await namesIn(join(this.dataDir, path));
      const folder = {
        boot_id: Number(match[1]),
        seq: Number(match[2]),
        path,
        pictures: files.length,
        bytes: 0,
      };
      this.add(shelf, folder);
      for (const file of files)
        this.grow(shelf, folder, onDisk((await stat(join(this.dataDir, path, file))).size));
    }
    shelf.folders.sort(comparePositions);
  }

  private add(shelf: Shelf, folder: Folder): void {
    shelf.folders.push(folder);
    this.grow(shelf, folder, BLOCK_BYTES);
  }

  private grow(shelf: Shelf, folder: Folder, bytes: number): void {
    folder.bytes += bytes;
    shelf.bytes += bytes;
    this.bytes += bytes;
  }
}
