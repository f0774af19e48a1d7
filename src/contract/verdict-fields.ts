import type { Box } from '../imaging/frame.js';
import type { Defect, Delivery, PartMeasures, Verdict } from './verdict.js';

/** `sent` goes to the line and into the log, `logged` only into the log, and `amended` into the log afterwards. */
type Stage = 'sent' | 'logged' | 'amended';

/** `column` is the SQL type in the log's verdicts table, or null if the reader derives the field. */
function fieldAt<At extends Stage>(stage: At) {
  return <Value>(column: string | null, meaning: string, _type?: Value) => ({
    stage,
    column,
    meaning,
    _type,
  });
}
const sent = fieldAt('sent');
const logged = fieldAt('logged');
const amended = fieldAt('amended');

const COUNT = 'INTEGER NOT NULL';
const TEXT = 'TEXT NOT NULL';
const VERDICT = `${TEXT} CHECK (verdict IN ('pass', 'reject', 'error'))`;
const DELIVERY = `${TEXT} DEFAULT 'unconfirmed' CHECK (delivery IN ('delivered', 'unconfirmed', 'not_sent'))`;

/**
 * The payload, the log's columns, CSV, templates and the manual's lists all follow from this table. It is flat,
 * because gateways map fields to tags. A new field goes last, since CSV has this order, and must allow null.
 */
const FIELDS = {
  station: sent<string>(null, "The station's name."),
  boot_id: sent<number>(COUNT, 'Rises with each start.'),
  seq: sent<number>(COUNT, 'Rises by one from 1. Order by `boot_id` and `seq`, not by time.'),
  captured_at: sent<number>(COUNT, "Epoch milliseconds on the station's clock."),
  part_id: sent<string>(TEXT, "The trigger's id as text, or else `<boot_id>-<seq>`."),
  lot: sent<string | null>('TEXT', 'The lot, or null.'),
  verdict: sent<Verdict>(VERDICT, '`pass`, `reject` or `error`.'),
  ok: sent<boolean>(null, 'True only for `pass`.'),
  reason: sent<string>(TEXT, 'One of the reasons below.'),
  detail: logged<string | null>('TEXT', 'The cause of a fault, in words.'),
  score: sent<number | null>('REAL', 'Higher is worse. Null when there is none.'),
  threshold: sent<number | null>('REAL', 'A higher score is a reject. Null if nothing was inspected.'),
  defect_count: sent<number>(COUNT, 'How many defects were found.'),
  defect_kind: sent<Defect['kind'] | null>(
    'TEXT',
    'Of the worst one: `crack`, `spot`, `area`, `chip`, `burr`, `missing_hole` or `size`; or null.',
  ),
  defect_x: sent<number | null>('REAL', 'The left edge of its box in pixels, or null.'),
  defect_y: sent<number | null>('REAL', 'The top edge.'),
  defect_width: sent<number | null>('REAL', 'The width.'),
  defect_height: sent<number | null>('REAL', 'The height.'),
  defects: logged<Defect[]>(
    TEXT,
    'The ten worst defects, and the worst of each other kind. A replay gives up to 100.',
  ),
  recipe: sent<string>(TEXT, 'The name of the recipe that judged the part.'),
  recipe_hash: sent<string>(TEXT, 'Its hash; empty if there was no usable recipe.'),
  expires_at: sent<number>(COUNT, 'The deadline, on the clock of `captured_at`.'),
  latency_ms: sent<number>('REAL NOT NULL', "From the capture, or the trigger's arrival, to the decision."),
  delivery: amended<Delivery>(DELIVERY, '`delivered` (acknowledged), `unconfirmed` or `not_sent`.'),
  late_verdict: amended<Verdict | null>('TEXT', 'Of an inspection that ended too late to be published.'),
  late_score: amended<number | null>('REAL', 'Its score.'),
  evidence: amended<string | null>('TEXT', 'The kept frame, relative to `data_dir`; null if there is none.'),
  delivered_by: amended<string | null>('TEXT', '`mqtt`, `modbus` or `mqtt,modbus`; null unless `delivered`.'),
  defect_x_mm: sent<number | null>(null, 'The same box in millimetres, if the recipe has a scale; or null.'),
  defect_y_mm: sent<number | null>(null, 'Its top edge.'),
  defect_width_mm: sent<number | null>(null, 'Its width.'),
  defect_height_mm: sent<number | null>(null, 'Its height.'),
  defect_length_mm: sent<number | null>(null, 'The length of a crack, a chip or a burr.'),
  defect_depth_mm: sent<number | null>(null, 'The depth of a chip or a burr, or how far a size is off.'),
  delta_e: sent<number | null>(
    'REAL',
    "The material's difference from the taught colour (CIEDE2000), or null.",
  ),
  part_x: sent<number | null>('REAL', "The part's middle in pixels, if the recipe knows its shape; or null."),
  part_y: sent<number | null>('REAL', 'The same from the top.'),
  part_angle_deg: sent<number | null>('REAL', 'Its angle, anticlockwise.'),
  part_width: sent<number | null>('REAL', 'Its width in pixels, along its own side.'),
  part_height: sent<number | null>('REAL', 'Its height.'),
  part_width_mm: sent<number | null>('REAL', 'Its width in millimetres, if the recipe has a scale.'),
  part_height_mm: sent<number | null>('REAL', 'Its height.'),
  light: logged<number | null>(
    'REAL',
    'The strength of the light against that in training, if a reference shows it.',
  ),
  hidden: logged<Box[] | null>(
    'TEXT',
    'The boxes that were left out for dirt on the lens, or null. A replay leaves them out too.',
  ),
};

type Fields = typeof FIELDS;
export type FieldsAt<At extends Stage> = {
  [Name in keyof Fields as Fields[Name]['stage'] extends At ? Name : never]: Exclude<
    Fields[Name]['_type'],
    undefined
  >;
};
/** One part's verdict, as the line is told. */
export type VerdictRecord = FieldsAt<'sent'>;

export const VERDICT_FIELDS = Object.entries(FIELDS).map(([name, field]) => ({ name, ...field }));

/** The fields that describe the worst defect. */
export function defectFields(worst: Defect | undefined) {
  return {
    defect_kind: worst?.kind ?? null,
    defect_x: worst?.x ?? null,
    defect_y: worst?.y ?? null,
    defect_width: worst?.width ?? null,
    defect_height: worst?.height ?? null,
    ...millimetreFields(worst),
  };
}

/** The fields that describe the material as a whole. */
export function materialFields(
  measures: { deltaE: number | null; part: PartMeasures | null } | null | undefined,
) {
  const part = measures?.part;
  return {
    delta_e: measures?.deltaE ?? null,
    part_x: part?.x ?? null,
    part_y: part?.y ?? null,
    part_angle_deg: part?.angle_deg ?? null,
    part_width: part?.width_px ?? null,
    part_height: part?.height_px ?? null,
    part_width_mm: part?.width_mm ?? null,
    part_height_mm: part?.height_mm ?? null,
  };
}

export function millimetreFields(worst: Defect | undefined) {
  const mm = (px = 0) =>
    worst?.width_mm ? Number(((px * worst.width_mm) / worst.width).toPrecision(4)) : null;
  return {
    defect_x_mm: mm(worst?.x),
    defect_y_mm: mm(worst?.y),
    defect_width_mm: worst?.width_mm ?? null,
    defect_height_mm: worst?.height_mm ?? null,
    defect_length_mm: worst?.length_mm ?? null,
    defect_depth_mm: worst?.depth_mm ?? null,
  };
}
