import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { toCsv, VERDICT_CSV_COLUMNS, type Spreadsheet } from '../../audit/csv.js';
import type { AuditPage } from '../../audit/reader.js';
import type { AuditRecord } from '../../audit/records.js';
import { storedRecipe } from '../../audit/replay.js';
import type { AuditFilter } from '../../audit/search.js';
import type { Position } from '../../contract/events.js';
import type { Verdict } from '../../contract/verdict.js';
import { encodePng } from '../../imaging/files/png.js';
import { encodeJpeg, encodePicture } from '../../imaging/files/preview.js';
import type { Frame } from '../../imaging/frame.js';
import { drawOverlay, type Findings } from '../../imaging/overlay.js';
import { Inspector } from '../../inspection/inspector.js';
import type { Gallery, Mark, PartDetail } from '../types.js';
import type { Archive } from './archive.js';
import { keyOf } from './marks.js';

const GALLERY_PARTS = 24;
const EXPORT_PARTS = 2000;
const PHOTO_PX = 2048;
export const THUMBNAIL_PX = 480;

export interface Search extends Omit<AuditFilter, 'verdict'> {
  show: Verdict | 'any' | 'marked';
  before?: Position;
}

const filterOf = ({ show, since, until, part, lot, recipe, kind, kept }: Search): AuditFilter => ({
  ...{ since, until, part, lot, recipe, kind, kept },
  verdict: show === 'any' || show === 'marked' ? undefined : show,
});

function markedParts({ marks }: Archive, { since, until, part, lot, recipe, kind }: Search): AuditRecord[] {
  return marks.all.filter(
    (record) =>
      record.captured_at >= (since ?? -Infinity) &&
      record.captured_at < (until ?? Infinity) &&
      record.part_id === (part ?? record.part_id) &&
      record.lot === (lot ?? record.lot) &&
      record.recipe === (recipe ?? record.recipe) &&
      (!kind || record.defects.some((defect) => defect.kind === kind)),
  );
}

async function search(archive: Archive, wanted: Search, limit: number): Promise<AuditPage> {
  const { show, before } = wanted;
  if (show !== 'marked') return archive.log.page(filterOf(wanted), limit, before);
  const all = markedParts(archive, wanted);
  const rest = all.slice(before ? all.findIndex((record) => keyOf(record) === keyOf(before)) + 1 : 0);
  return { records: rest.slice(0, limit), next: rest.length > limit ? rest[limit - 1] : null };
}

export async function findParts(archive: Archive, wanted: Search): Promise<Gallery> {
  const { records, next } = await search(archive, wanted, GALLERY_PARTS);
  const count =
    wanted.show === 'marked' ? markedParts(archive, wanted).length : archive.log.count(filterOf(wanted));
  return { parts: records.map((record) => archive.review(record)), next: next && keyOf(next), count };
}

/** One stretch of a CSV file; the first has the heading. */
export async function exportParts(archive: Archive, wanted: Search, spreadsheet: Spreadsheet) {
  const { records, next } = await search(archive, wanted, EXPORT_PARTS);
  const rows = records.map((record) => {
    const mark = archive.marks.find(record)?.mark;
    return { ...record, mark: mark?.kind, marked_by: mark?.by, marked_why: mark?.why };
  });
  const csv = toCsv([...VERDICT_CSV_COLUMNS, 'mark', 'marked_by', 'marked_why'], spreadsheet, !wanted.before);
  return { csv: await buffer(Readable.from(rows).pipe(csv)), next };
}

const boxesOnly = ({ defects }: AuditRecord): Findings => ({ map: null, threshold: 0, defects });

/** The log keeps no heat maps: the frame and its own recipe give the same one again. */
function findingsOf({ log }: Archive, record: AuditRecord, frame: Frame): Findings {
  if (!log.recipeBytes(record.recipe_hash)) return boxesOnly(record);
  using inspector = new Inspector(storedRecipe(log, record).model);
  return inspector.inspect(frame, record.hidden);
}

export async function describePart(archive: Archive, key: Position): Promise<PartDetail> {
  const part = archive.part(key);
  const frame = await archive.frame(part).catch(() => undefined);
  return {
    ...part,
    picture: frame ? await encodePicture(frame, PHOTO_PX, findingsOf(archive, part, frame)) : null,
  };
}

export async function thumbnail(archive: Archive, key: Position): Promise<Buffer> {
  const part = archive.part(key);
  return encodeJpeg(drawOverlay(await archive.keptFrame(part), boxesOnly(part)), THUMBNAIL_PX);
}

export async function framePng(archive: Archive, key: Position): Promise<Buffer> {
  return encodePng(await archive.keptFrame(archive.part(key)));
}

/** Null takes the mark away. Gives the part's id. */
export async function markPart(
  archive: Archive,
  key: Position,
  mark: Mark | null,
  budgetMb: number,
): Promise<string> {
  const part = archive.part(key);
  if (mark?.kind === 'good' && part.verdict === 'error')
    throw new Error('A picture that could not be judged is no example of a good part.');
  if (mark) await archive.marks.set({ ...part, mark }, await archive.keptFrame(part), budgetMb);
  else await archive.marks.remove(key);
  return part.part_id;
}
