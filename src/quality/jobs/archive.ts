import { AuditReader } from '../../audit/reader.js';
import type { AuditRecord } from '../../audit/records.js';
import type { Position } from '../../contract/events.js';
import type { Frame } from '../../imaging/frame.js';
import type { ReviewedPart } from '../types.js';
import { Marks } from './marks.js';

/** The audit log and the marks as one: a marked part outlives its place in the log. */
export class Archive {
  private constructor(
    readonly log: AuditReader,
    readonly marks: Marks,
  ) {}

  static async use<Result>(dataDir: string, work: (archive: Archive) => Result): Promise<Awaited<Result>> {
    const marks = await Marks.open(dataDir);
    const log = new AuditReader(dataDir);
    try {
      return await work(new Archive(log, marks));
    } finally {
      log.close();
    }
  }

  review(record: AuditRecord): ReviewedPart {
    const mark = this.marks.find(record)?.mark ?? null;
    return { ...record, mark, kept: mark !== null || record.evidence !== null };
  }

  part(key: Position): ReviewedPart {
    const record = this.log.record(key) ?? this.marks.find(key);
    if (!record) throw new Error('This part is no longer on record.');
    return this.review(record);
  }

  frame(part: ReviewedPart): Promise<Frame | undefined> {
    return part.mark ? this.marks.frame(part) : this.log.frame(part);
  }

  async keptFrame(part: ReviewedPart): Promise<Frame> {
    const frame = await this.frame(part);
    if (!frame) throw new Error('The picture of this part was not kept.');
    return frame;
  }
}
