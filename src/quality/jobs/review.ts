import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { toCsv } from '../../audit/csv.js';
import type { AuditFilter, AuditPage } from '../../audit/reader.js';
import { isBefore, type AuditRecord } from '../../audit/records.js';
import { storedRecipe } from '../../audit/replay.js';
import { encodePng } from '../../imaging/files/png.js';
import type { Frame } from '../../imaging/frame.js';
import { drawOverlay, type Findings } from '../../imaging/overlay.js';
import { Inspector } from '../../inspection/inspector.js';
import type { Verdict } from '../../inspection/result.js';
import type { Gallery, Mark, PartDetail, PartKey } from '../../console/api.js';
import { encodeJpeg, encodePicture } from '../../imaging/files/preview.js';
import { Archive } from './archive.js';
import { keyOf } from './marks.js';

const [GALLERY_PARTS, EXPORT_PARTS] = [24, 2000];
const PHOTO_PX = 2048;
export const THUMBNAIL_PX = 480;

export interface Search extends Pick<AuditFilter, 'since' | 'until' | 'part' | 'recipe' | 'kind'> {
  dataDir: string;
  show: Verdict | 'marked';
  before?: PartKey;
}

interface OnePart {
  dataDir: string;
  key: PartKey;
}

async function search({ log, marks }: Archive, wanted: Search, limit: number): Promise<AuditPage> {
  const { show, before, since, until, part, recipe, kind } = wanted;
  if (show !== 'marked') {
    // Of the passes, only those with a picture are worth a look.
    const kept = show === 'pass' || undefined;
    return log.page({ since, until, part, recipe, kind, kept, verdict: show }, limit, before);
  }
  const matches = marks.all.filter(
    (record) =>
      (!before || isBefore(record, before)) &&
      record.captured_at >= (since ?? -Infinity) &&
      record.captured_at < (until ?? Infinity) &&
      record.part_id === (part ?? record.part_id) &&
      record.recipe === (recipe ?? record.recipe) &&
      (!kind || record.defects.some((defect) => defect.kind === kind)),
  );
  return { records: matches.slice(0, limit), next: matches.length > limit ? matches[limit - 1] : null };
}

export function findParts(wanted: Search): Promise<Gallery> {
  return Archive.use(wanted.dataDir, async (archive) => {
    const { records, next } = await search(archive, wanted, GALLERY_PARTS);
    return { parts: records.map((record) => archive.review(record)), next: next && keyOf(next) };
  });
}

/** One stretch of a CSV file; the first has the heading. */
export function exportParts(wanted: Search): Promise<{ csv: Buffer; next: PartKey | null }> {
  return Archive.use(wanted.dataDir, async (archive) => {
    const { records, next } = await search(archive, wanted, EXPORT_PARTS);
    return { csv: await buffer(Readable.from(records).pipe(toCsv('verdicts', !wanted.before))), next };
  });
}

/** The log keeps no heat maps: the frame and its own recipe give the same one again. */
function findingsOf({ log }: Archive, record: AuditRecord, frame: Frame): Findings {
  if (!log.recipeBytes(record.recipe_hash)) return { map: null, threshold: 0, defects: record.defects };
  const inspector = new Inspector(storedRecipe(log, record).model);
  const inspection = inspector.inspect(frame);
  inspector.close();
  return inspection;
}

export function describePart({ dataDir, key }: OnePart): Promise<PartDetail> {
  return Archive.use(dataDir, async (archive) => {
    const part = archive.part(key);
    const frame = await archive.frame(part);
    return {
      ...part,
      picture: frame ? await encodePicture(frame, PHOTO_PX, findingsOf(archive, part, frame)) : null,
    };
  });
}

export function thumbnail({ dataDir, key }: OnePart): Promise<Buffer> {
  return Archive.use(dataDir, async (archive) => {
    const part = archive.part(key);
    const outlined = drawOverlay(await archive.keptFrame(part), {
      map: null,
      threshold: 0,
      defects: part.defects,
    });
    return encodeJpeg(outlined, THUMBNAIL_PX);
  });
}

export function framePng({ dataDir, key }: OnePart): Promise<Buffer> {
  return Archive.use(dataDir, async (archive) => encodePng(await archive.keptFrame(archive.part(key))));
}

/** Null takes the mark away. Gives the part's id. */
export function markPart({ dataDir, key, mark }: OnePart & { mark: Mark | null }): Promise<string> {
  return Archive.use(dataDir, async (archive) => {
    const part = archive.part(key);
    if (mark?.kind === 'good' && part.verdict !== 'reject')
      throw new Error('Only a reject can be a false reject.');
    if (mark) await archive.marks.set({ ...part, mark }, await archive.keptFrame(part));
    else await archive.marks.remove(key);
    return part.part_id;
  });
}
