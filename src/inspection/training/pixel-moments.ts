import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';

/** Each pixel's mean and standard deviation over frames of one size, in grey levels from 0 to 255. */
export class PixelMoments {
  readonly #sums: Float64Array;
  readonly #squares: Float64Array;
  #frames = 0;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.#sums = new Float64Array(width * height);
    this.#squares = new Float64Array(width * height);
  }

  add(frame: Frame): void {
    const { pixels, channels } = frame;
    const sums = this.#sums;
    const squares = this.#squares;
    const scale = 255 / whiteLevel(frame);
    for (let i = 0; i < sums.length; i++) {
      const luma = lumaAt(pixels, channels, i);
      sums[i] += luma * scale;
      squares[i] += (luma * scale) ** 2;
    }
    this.#frames++;
  }

  means(): Float64Array {
    return this.#sums.map((sum) => sum / this.#frames);
  }

  deviations(): Float64Array {
    const count = this.#frames;
    return this.#squares.map((square, i) =>
      Math.sqrt(Math.max(0, square / count - (this.#sums[i] / count) ** 2)),
    );
  }
}
