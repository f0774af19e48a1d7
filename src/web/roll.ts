import type { WebConfig } from '../config/web.js';
import type { WebDefect, WebMessage } from '../contract/web.js';
import type { Frame } from '../imaging/frame.js';
import { StopRules, type Marker } from './actions.js';
import { Coverage, type Gap } from './coverage.js';
import { lengthOf, widthOf, type Span } from './geometry.js';
import type { OpenDefect, Resumption, RollRecord, RollRow } from './records.js';
import type { Track } from './track.js';
import { Tracker } from './tracker.js';

/** A defect that fills this much of the view is announced before it ends. */
const RUNNING_FRACTION = 0.9;

export interface RollListener {
  /** It is to be sent `delayMs` after the capture of the last frame, or else once the log has what came before it. */
  message(message: WebMessage, delayMs?: number): void;
  record(record: RollRecord): void;
  picture(key: { roll_id: number; defect_id: number }, picture: Frame): void;
}

const rounded = (value: number, digits: number) => Number(value.toFixed(digits));

/** One roll: turns its gaps and tracks, which count the line's pixels, into messages and rows in metres. */
export class Roll {
  readonly coverage: Coverage;
  readonly tracker = new Tracker((track) => this.#report(track, true));
  readonly #stopRules: StopRules;
  /** Of the gaps that are closed. */
  #gapsM: number;
  #nextWidthM: number;

  /** `originPx` is the line's position at the roll's start. `row` is kept up to date. */
  constructor(
    readonly row: RollRow,
    readonly originPx: number,
    private readonly config: WebConfig,
    private readonly marker: Marker,
    private readonly listener: RollListener,
  ) {
    this.coverage = new Coverage(this.#toPx(row.length_m), (gap) => this.#closeGap(gap));
    this.#stopRules = new StopRules(config);
    this.#gapsM = row.length_m - row.inspected_m;
    this.#nextWidthM = Math.ceil(row.length_m);
  }

  toM(px: number): number {
    return rounded(((px - this.originPx) * this.config.mm_per_px) / 1000, 4);
  }

  /** Ends the defects that were in view when the station went down. */
  endInterrupted(open: OpenDefect[]): void {
    const { mm_per_px } = this.config;
    for (const one of open) {
      const from = this.#toPx(one.position_m);
      const left = one.across_mm / mm_per_px;
      this.tracker.remember({
        from,
        to: from + one.length_mm / mm_per_px,
        left,
        right: left + one.width_mm / mm_per_px,
      });
      this.#publish({
        ...one,
        roll: this.row.roll,
        defect_id: one.defect_id ?? ++this.row.defect_count,
        ended: true,
      });
    }
  }

  inspected(spans: Span[], widthPx: number): void {
    const { row, coverage } = this;
    const width_mm = widthPx * this.config.mm_per_px;
    const beforeM = this.#account();
    coverage.inspected(spans);
    const afterM = this.#account();
    if (afterM > beforeM) row.width_mm += ((width_mm - row.width_mm) * (afterM - beforeM)) / afterM;
    if (row.length_m < this.#nextWidthM) return;
    const position_m = Math.floor(row.length_m);
    this.listener.record([
      'roll_widths',
      { roll_id: row.roll_id, position_m, width_mm: rounded(width_mm, 1) },
    ]);
    this.#nextWidthM = position_m + 1;
  }

  /** Announces the open defects that cannot wait for their end, and follows those already announced. */
  announce(viewPx: number): void {
    for (const track of this.tracker.open) {
      const lengthPx = lengthOf(track.hull);
      const isUrgent =
        lengthPx >= RUNNING_FRACTION * viewPx ||
        this.marker.isDue(track.hull.from) ||
        this.#stopRules.isTooLong(lengthPx * this.config.mm_per_px);
      if (track.id !== undefined) this.#checkRules(this.#describe(track, track.id, false));
      else if (isUrgent && track.suspect?.is !== 'open' && !this.tracker.isFlicker(track))
        this.#report(track, false);
    }
  }

  /** Ends every gap and defect that is open. */
  finish(): void {
    this.coverage.finish();
    this.tracker.finish();
  }

  /** Stores the roll as it stands. Without `travel`, it has ended. */
  save(running?: Omit<Resumption, 'open'>): void {
    const { row, coverage, tracker } = this;
    this.#account();
    if (coverage.openGap) this.#recordGap(coverage.openGap);
    for (const track of tracker.open)
      if (track.id !== undefined) this.#recordDefect(this.#describe(track, track.id, false));
    const open = tracker.open
      .filter((track) => !tracker.isFlicker(track))
      .map((track) => ({ ...this.#measure(track), defect_id: track.id }));
    const resume = running ? JSON.stringify({ ...running, open } satisfies Resumption) : null;
    const gap_count = row.gap_count + (coverage.openGap ? 1 : 0);
    this.listener.record([
      'rolls',
      { ...row, gap_count, width_mm: rounded(row.width_mm, 2), updated_at: Date.now(), resume },
    ]);
  }

  #toPx(positionM: number): number {
    return this.originPx + (1000 * positionM) / this.config.mm_per_px;
  }

  /** Gives the inspected length. */
  #account(): number {
    const { frontierPx, openGap } = this.coverage;
    this.row.length_m = this.toM(frontierPx);
    return (this.row.inspected_m = rounded(this.toM(openGap?.from ?? frontierPx) - this.#gapsM, 4));
  }

  #recordGap({ from, to, reason, estimated }: Gap) {
    const gap = { from_m: this.toM(from), to_m: this.toM(to), reason };
    const { roll_id, gap_count } = this.row;
    this.listener.record([
      'roll_gaps',
      { ...gap, roll_id, gap_id: gap_count + 1, estimated: estimated ? 1 : 0 },
    ]);
    return { ...gap, estimated };
  }

  #closeGap(closed: Gap): void {
    const gap = this.#recordGap(closed);
    this.row.gap_count++;
    this.#gapsM += gap.to_m - gap.from_m;
    this.listener.message(['gap', { roll: this.row.roll, ...gap }]);
  }

  #measure(track: Track): OpenDefect {
    const extent = track.measure();
    const mm = (px: number) => rounded(px * this.config.mm_per_px, 1);
    return {
      position_m: this.toM(extent.from),
      across_mm: mm(extent.left),
      length_mm: mm(lengthOf(extent)),
      width_mm: mm(widthOf(extent)),
      kind: extent.kind,
      score: Number(extent.score.toPrecision(4)),
    };
  }

  #describe(track: Track, defect_id: number, ended: boolean): WebDefect {
    return { roll: this.row.roll, defect_id, ...this.#measure(track), ended };
  }

  #report(track: Track, ended: boolean): void {
    const isNew = track.id === undefined;
    const defect = this.#describe(track, (track.id ??= ++this.row.defect_count), ended);
    this.#publish(defect);
    if (track.picture)
      this.listener.picture({ roll_id: this.row.roll_id, defect_id: track.id }, track.picture);
    if (isNew) this.marker.add(this.#toPx(defect.position_m), defect);
    this.#checkRules(defect);
  }

  #checkRules(defect: WebDefect): void {
    for (const message of this.#stopRules.check(defect)) this.listener.message(message, 0);
  }

  #publish(defect: WebDefect): void {
    this.#recordDefect(defect);
    this.listener.message(['defect', defect]);
  }

  #recordDefect(defect: WebDefect): void {
    this.listener.record([
      'roll_defects',
      { ...defect, roll_id: this.row.roll_id, ended: defect.ended ? 1 : 0 },
    ]);
  }
}
