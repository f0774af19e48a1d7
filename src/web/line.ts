import { surfaceKindOf } from '../contract/verdict.js';
import type { WebConfig } from '../config/web.js';
import type { Warning } from '../contract/state.js';
import type { GapReason } from '../contract/web.js';
import { grownBox, type Box, type Frame } from '../imaging/frame.js';
import { Marker } from './actions.js';
import { DirtWatch } from './dirt.js';
import { shifted, toPatch, viewLengthPx, widthOf, without, type Span } from './geometry.js';
import type { Resumption, RollRow } from './records.js';
import { Roll, type RollListener } from './roll.js';
import type { View } from './track.js';
import { Travel, type FrameTiming } from './travel/travel.js';
import type { Sight } from './viewer.js';

/** A frame that has moved less shows nothing new. */
const MIN_STEP_PX = 2;
/** No window fits this near to hidden dirt. */
const BLIND_MARGIN_PX = 8;
/** What a power cut takes from the roll's record goes into the restart's gap. */
const SAVE_EVERY_MS = 250;
const ROLLS_PER_BOOT = 1e6;

/** One period of the camera. `cause` says why it gave neither a pass nor a reject in time. */
export interface Period {
  atMs: number;
  recipe: string;
  frame?: Frame;
  sight?: Sight;
  cause?: GapReason;
  /** An unknown number of periods has gone by. */
  isOutage?: boolean;
}

export interface LineListener extends RollListener {
  warn(warning: Warning, detail: string): void;
}

interface LineSetup extends FrameTiming {
  bootId: number;
  /** The roll that was running when the station last stopped. */
  stored: RollRow | undefined;
  nowMs: number;
}

/** Follows a web through the frames: where it is, what was inspected, its defects, and its rolls. */
export class WebLine {
  readonly travel: Travel;
  readonly dirt: DirtWatch;
  /** The roll's row exists from its request, and the roll itself from its first frame. */
  row: RollRow | undefined;
  roll: Roll | undefined;
  readonly #marker: Marker;
  #rolls = 0;
  #periods = 0;
  /** Why no frame has been inspected since the last that was. */
  #cause: GapReason | undefined;
  #hasUnseen = false;
  #trackedPx = NaN;
  #saved = { atMs: -Infinity, records: 0 };

  constructor(
    private readonly config: WebConfig,
    private readonly setup: LineSetup,
    private readonly listener: LineListener,
  ) {
    const { stored, nowMs } = setup;
    const { travel, open, specks } = JSON.parse(stored?.resume ?? '{"open":[]}') as Resumption;
    const atMs = nowMs - Math.max(0, Date.now() - (stored?.updated_at ?? 0));
    this.travel = new Travel(config, setup, travel && { ...travel, atMs, nowMs });
    this.dirt = new DirtWatch(specks);
    this.#marker = new Marker(config, this.travel);
    this.row = stored;
    if (!stored || !travel) return;
    this.roll = new Roll(stored, 0, config, this.#marker, listener);
    this.roll.endInterrupted(open);
    this.#cause = 'restart';
    this.#periods = NaN;
    // With its old time, since the next restart's gap starts there too.
    if (open.length > 0)
      listener.record(['rolls', { ...stored, resume: JSON.stringify({ travel, open: [], specks }) }]);
  }

  /** Ends the running roll. The next frame is the first of the new one. */
  startRoll(name: string | undefined, nowMs: number): RollRow {
    const { roll, row } = this;
    if (roll && this.#cause)
      roll.coverage.skip(this.travel.estimatePx(nowMs), { reason: this.#cause, estimated: true });
    roll?.finish();
    roll?.save();
    if (!roll && row) this.listener.record(['rolls', { ...row, resume: null }]);
    this.roll = undefined;
    const number = ++this.#rolls;
    this.row = {
      roll_id: this.setup.bootId * ROLLS_PER_BOOT + number,
      roll: name ?? `${this.setup.bootId}-${number}`,
      ...{ started_at: Date.now(), updated_at: Date.now(), recipe: '' },
      ...{ length_m: 0, inspected_m: 0, width_mm: 0, defect_count: 0, gap_count: 0 },
      max_points_per_100_m2: this.config.max_points_per_100_m2,
      resume: JSON.stringify({ open: [], specks: this.dirt.specks } satisfies Resumption),
    };
    this.listener.record(['rolls', { ...this.row }]);
    return this.row;
  }

  /** No frame follows for now. The roll goes on with the next. */
  rest(): void {
    this.roll?.finish();
    if (this.roll) this.#save(this.roll);
  }

  /** Says why this frame may not pass, if there is a reason beside its own picture. */
  observe(period: Period): 'travel_unknown' | 'unseen_material' | undefined {
    const { atMs, frame, sight } = period;
    const findings = period.cause ? undefined : sight?.findings;
    const { travel } = this;
    this.#periods += period.isOutage ? NaN : 1;
    if (this.#cause !== 'restart') this.#cause = period.cause ?? this.#cause;
    if (!frame || !sight) return undefined;
    const viewPx = viewLengthPx(frame, this.config.direction);
    if (!travel.locate({ atMs, periods: this.#periods, viewPx, reading: sight.reading }))
      return 'travel_unknown';
    this.#periods = 0;
    if (travel.isEncoderSilent)
      this.listener.warn(
        'encoder_silent',
        'No count comes from the encoder, so only the pictures tell the travel.',
      );

    const view = this.#onLine(sight.findings?.area ?? { x: 0, y: 0, ...frame }, frame);
    const roll = this.roll ?? ((findings ?? this.row) ? this.#beginRoll(view.from, atMs) : undefined);
    const isCovered = roll ? this.#accountUpTo(view, roll) : false;
    if (this.#cause === 'restart') this.#cause = period.cause;
    if (!roll) return undefined;
    if (findings) {
      const material = toPatch(findings.material, frame, this.config.direction);
      const blind = sight.hidden.map((box) => this.#onLine(grownBox(box, BLIND_MARGIN_PX, frame), frame));
      roll.row.recipe = period.recipe;
      if (isCovered) roll.inspected(blind.reduce<Span[]>(without, [view]), widthOf(material));
      this.#track(roll, frame, findings, {
        from: view.from,
        to: view.to,
        edgePx: material.left - travel.acrossPx,
      });
      this.#watchDirt(sight);
    }
    roll.tracker.passed(view.from);
    roll.announce(view.to - view.from);
    for (const { message, delayMs } of this.#marker.takeDue()) this.listener.message(message, delayMs);
    this.#saveIfDue(roll, atMs);
    if (!findings) return undefined;

    const hasUnseen = this.#hasUnseen;
    this.#hasUnseen = false;
    this.#cause = undefined;
    if (!hasUnseen) return undefined;
    return roll.coverage.openGap?.reason === 'travel_unknown' ? 'travel_unknown' : 'unseen_material';
  }

  #beginRoll(originPx: number, atMs: number): Roll {
    this.#trackedPx = NaN;
    this.#saved.atMs = -Infinity;
    return (this.roll = new Roll(
      this.row ?? this.startRoll(undefined, atMs),
      originPx,
      this.config,
      this.#marker,
      this.listener,
    ));
  }

  #onLine(box: Box, frame: Frame) {
    return shifted(toPatch(box, frame, this.config.direction), this.travel.alongPx, -this.travel.acrossPx);
  }

  /** Puts in a gap what has gone by unseen. Says whether the view itself may count as inspected. */
  #accountUpTo(view: Span, { coverage }: Roll): boolean {
    const { doubt } = this.travel;
    const reason = this.#cause ?? (doubt === 'ambiguous' ? 'travel_unknown' : 'too_fast');
    const cause = { reason, estimated: doubt !== undefined };
    const hasGap = coverage.passed(view.from, cause);
    // The estimate says that nothing was missed, but nothing proves that.
    const isUnproven = cause.estimated && (!hasGap || reason === 'travel_unknown');
    if (isUnproven) coverage.skip(view.to, cause);
    this.#hasUnseen ||= hasGap || isUnproven;
    return !isUnproven;
  }

  #track(
    { tracker }: Roll,
    frame: Frame,
    { defects, threshold }: NonNullable<Sight['findings']>,
    view: View,
  ): void {
    const { alongPx, doubt } = this.travel;
    if (Math.abs(alongPx - this.#trackedPx) < MIN_STEP_PX && !doubt) return;
    this.#trackedPx = alongPx;
    const { direction } = this.config;
    const blots = defects.map((box) => ({ box, patch: toPatch(box, frame, direction) }));
    // Unless the web is known to move, what stays in the picture may be a defect.
    const suspects = this.dirt.observe(
      doubt === 'ambiguous' ? [] : blots,
      alongPx,
      frame,
      viewLengthPx(frame, direction),
    );
    const pieces = defects.map((box, index) => ({
      sighting: { ...this.#onLine(box, frame), kind: surfaceKindOf(box), score: box.score, box, view },
      suspect: suspects.at(index),
    }));
    tracker.observe(frame, view, threshold, pieces);
  }

  #watchDirt({ unhidden }: Sight): void {
    if (unhidden) this.dirt.rechecked(unhidden);
    const places = this.dirt.specks.map(
      ({ x, y, width, height }) => `${Math.round(x + width / 2)},${Math.round(y + height / 2)}`,
    );
    if (places.length > 0)
      this.listener.warn(
        'lens_dirty',
        `A speck stays at ${places.join(' and ')} in the picture while the web moves: clean the lens.`,
      );
  }

  #saveIfDue(roll: Roll, atMs: number): void {
    const records = roll.row.defect_count + roll.row.gap_count;
    if (atMs - this.#saved.atMs < SAVE_EVERY_MS && records === this.#saved.records) return;
    this.#saved = { atMs, records };
    this.#save(roll);
  }

  #save(roll: Roll): void {
    roll.save({ travel: this.travel.state(roll.originPx), specks: this.dirt.specks });
  }
}
