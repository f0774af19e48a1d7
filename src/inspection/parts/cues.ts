/* What can tell a belt from a part at one pixel: its grey level, its hue, and the texture around it. */
import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { CUES, type Cue } from './model.js';

const REACH_PX = 2;
const SIDE_PX = 2 * REACH_PX + 1;
/** Near black, a ratio to the level is mostly noise. This many grey levels damp it. */
const DAMPING = 8;
const FIRST_OF_WINDOW = CUES.indexOf('meanLevel');
const window = new Float32Array(SIDE_PX * SIDE_PX);

/** Reads the cues of a frame, each scaled to lie between 0 and 1. */
export class CueReader {
  /** In the order of `CUES`. Only those that were asked for are sure to be set. */
  readonly values = new Float32Array(CUES.length);
  readonly #needsHue: boolean;
  readonly #needsWindow: boolean;
  /** From the frame's counts to grey levels under the light of training. */
  readonly #gain: number;

  constructor(
    private readonly frame: Frame,
    cues: readonly Cue[],
    light: number,
  ) {
    this.#gain = 255 / whiteLevel(frame) / light;
    this.#needsHue = cues.includes('red');
    this.#needsWindow = cues.some((cue) => CUES.indexOf(cue) >= FIRST_OF_WINDOW);
  }

  read(x: number, y: number): Float32Array {
    const { width, channels, pixels } = this.frame;
    const { values } = this;
    const at = y * width + x;
    values[0] = (this.#gain * lumaAt(pixels, channels, at)) / 255;
    if (this.#needsHue) {
      const step = channels === 3 ? 1 : 0;
      const red = pixels[channels * at];
      const green = pixels[channels * at + step];
      const blue = pixels[channels * at + 2 * step];
      const sum = red + green + blue + (3 * DAMPING) / this.#gain;
      values[1] = 0.5 + (red - blue) / sum;
      values[2] = 0.5 + (green - (red + blue) / 2) / sum;
    }
    if (this.#needsWindow) this.#readWindow(x, y);
    return values;
  }

  #readWindow(x: number, y: number): void {
    const { width, height, channels, pixels } = this.frame;
    const left = Math.min(Math.max(x - REACH_PX, 0), width - SIDE_PX);
    const top = Math.min(Math.max(y - REACH_PX, 0), height - SIDE_PX);
    let sum = 0;
    for (let row = 0, to = 0; row < SIDE_PX; row++) {
      for (let column = 0; column < SIDE_PX; column++)
        sum += window[to++] = lumaAt(pixels, channels, (top + row) * width + left + column);
    }
    const level = (this.#gain * sum) / window.length;
    this.values[FIRST_OF_WINDOW] = level / 255;
    for (let lag = 1; lag <= 2; lag++) {
      let across = 0;
      let down = 0;
      for (let line = 0; line < SIDE_PX; line++) {
        for (let step = lag; step < SIDE_PX; step++) {
          across += Math.abs(window[line * SIDE_PX + step] - window[line * SIDE_PX + step - lag]);
          down += Math.abs(window[step * SIDE_PX + line] - window[(step - lag) * SIDE_PX + line]);
        }
      }
      const scale = this.#gain / (SIDE_PX * (SIDE_PX - lag) * (level + DAMPING));
      // The root spreads out the low values, at which smooth surfaces differ.
      this.values[FIRST_OF_WINDOW + 2 * lag - 1] = Math.sqrt(scale * across);
      this.values[FIRST_OF_WINDOW + 2 * lag] = Math.sqrt(scale * down);
    }
  }
}

/** The step of a table of this length in which a cue's value lies. */
export const stepOf = (value: number, steps: number) => Math.min(Math.max((value * steps) | 0, 0), steps - 1);
