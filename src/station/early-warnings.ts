import type { EarlyWarning } from '../contract/state.js';
import type { Model } from '../inspection/model.js';
import type { Inspection } from '../inspection/result.js';

/** Trends follow about this many parts, and say nothing until they have seen as many. */
const TREND_PARTS = 20;
const BRIGHTNESS_FACTOR = 1.15;
const SHARPNESS_FACTOR = 1.04;
/** Of the way from the usual score to the threshold. */
const SCORE_FRACTION = 0.5;
const REJECT_RUN = 5;
const DEADLINE_FRACTION = 0.6;

class Trend {
  private average = 0;
  private count = 0;

  /** The running average, or NaN until it has enough values. */
  add(value: number): number {
    this.count = Math.min(this.count + 1, TREND_PARTS);
    this.average += (value - this.average) / this.count;
    return this.count < TREND_PARTS ? NaN : this.average;
  }
}

const newTrends = () => ({
  brightness: new Trend(),
  sharpness: new Trend(),
  score: new Trend(),
  deadline: new Trend(),
});
const percentOff = (value: number, usual: number) => Math.round(100 * Math.abs(value / usual - 1));

/** Sees trouble coming while parts still pass: a fading lamp, a dirty lens, a changing material, a slow machine. */
export class EarlyWarnings {
  private model: Model | undefined;
  private trends = newTrends();
  private rejects = 0;

  constructor(private readonly warn: (warning: EarlyWarning, detail: string) => void) {}

  /** `deadlineFraction` is how much of the part's time was used. */
  observe(model: Model, { verdict, score, measures }: Inspection, deadlineFraction: number): void {
    if (model !== this.model) {
      this.model = model;
      this.trends = newTrends();
      this.rejects = 0;
    }
    const used = this.trends.deadline.add(deadlineFraction);
    if (used > DEADLINE_FRACTION)
      this.warn('deadline_margin', `Verdicts take ${Math.round(100 * used)}% of the deadline.`);
    if (verdict !== 'error') this.rejects = verdict === 'reject' ? this.rejects + 1 : 0;
    if (this.rejects >= REJECT_RUN) this.warn('reject_run', `${this.rejects} parts in a row were rejected.`);
    if (!measures || score === null) return;

    const { baseline: usual, threshold } = model;
    const brightness = this.trends.brightness.add(measures.brightness);
    const { low, middle, high } = usual.brightness;
    if (brightness < low / BRIGHTNESS_FACTOR || brightness > high * BRIGHTNESS_FACTOR) {
      const change = `${percentOff(brightness, middle)}% ${brightness < middle ? 'darker' : 'brighter'}`;
      this.warn('brightness_drift', `The picture is ${change} than in training: check the light.`);
    }
    const sharpness = this.trends.sharpness.add(measures.sharpness);
    if (sharpness < usual.sharpness.low / SHARPNESS_FACTOR) {
      this.warn(
        'sharpness_drift',
        `The picture is ${percentOff(sharpness, usual.sharpness.middle)}% less sharp than in training: check lens and focus.`,
      );
    }
    // A defect's score says nothing about good material.
    const passing = verdict === 'pass' ? this.trends.score.add(score) : NaN;
    if (passing > usual.score + SCORE_FRACTION * (threshold - usual.score) && threshold > usual.score) {
      this.warn(
        'score_drift',
        `Good parts score ${passing.toPrecision(3)}, against ${usual.score.toPrecision(3)} in training and a threshold of ${threshold.toPrecision(3)}.`,
      );
    }
  }
}
