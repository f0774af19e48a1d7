import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isBefore, type AuditRecord } from '../../audit/records.js';
import { writeDurably } from '../../platform/durable-write.js';
import { encodePng } from '../../imaging/files/png.js';
import { readImage } from '../../imaging/files/read.js';
import type { Frame } from '../../imaging/frame.js';
import type { Mark, PartKey } from '../../console/api.js';

export type MarkedPart = AuditRecord & { mark: Mark };

export const keyOf = ({ boot_id, seq }: PartKey) => `${boot_id}-${seq}`;

/** Marked parts, each with its own copy of record and frame, in a folder that nothing prunes. */
export class Marks {
  private constructor(
    private readonly folder: string,
    /** Newest first. */
    readonly all: MarkedPart[],
  ) {}

  /** Fails if a mark is unreadable: a known defect must not drop out in silence. */
  static async open(dataDir: string): Promise<Marks> {
    const folder = join(dataDir, 'marks');
    await mkdir(folder, { recursive: true });
    const parts: MarkedPart[] = [];
    for (const name of (await readdir(folder)).filter((name) => /^\d+-\d+\.json$/.test(name))) {
      try {
        parts.push(JSON.parse(await readFile(join(folder, name), 'utf8')) as MarkedPart);
      } catch (cause) {
        throw new Error(`The mark ${join(folder, name)} is unreadable. Restore or delete it.`, { cause });
      }
    }
    return new Marks(
      folder,
      parts.sort((a, b) => (isBefore(a, b) ? 1 : -1)),
    );
  }

  find(key: PartKey): MarkedPart | undefined {
    return this.all.find(({ boot_id, seq }) => boot_id === key.boot_id && seq === key.seq);
  }

  frame(key: PartKey): Promise<Frame> {
    return readImage(this.path(key, 'png'));
  }

  async set(part: MarkedPart, frame: Frame): Promise<void> {
    await writeDurably(this.path(part, 'png'), await encodePng(frame));
    await writeDurably(this.path(part, 'json'), JSON.stringify(part));
  }

  async remove(key: PartKey): Promise<void> {
    for (const extension of ['json', 'png']) await rm(this.path(key, extension), { force: true });
  }

  private path(key: PartKey, extension: string): string {
    return join(this.folder, `${keyOf(key)}.${extension}`);
  }
}
