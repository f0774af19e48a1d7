import type { V4l2Config } from '../../config/v4l2.js';
import { ReopeningSource } from '../reopening.js';
import {
  captureAddon,
  type CameraSettings,
  type CaptureThread,
  type JpegShot,
  type Update,
  type Shot,
} from '../thread.js';
import { keepTopField } from './fields.js';
import { JpegQueue } from './jpeg-queue.js';

/** A V4L2 camera or frame grabber. */
export class V4l2Source extends ReopeningSource<Shot | JpegShot> {
  readonly #config: V4l2Config;
  readonly #queue: JpegQueue;
  #settings?: CameraSettings;

  constructor(config: V4l2Config) {
    super(config.device);
    this.#config = config;
    this.#queue = new JpegQueue(config, (shot) => this.#finish(shot));
  }

  /** What the camera granted when it was last opened. */
  get settings(): CameraSettings | undefined {
    return this.#settings;
  }

  protected open(wake: () => void): CaptureThread<Shot | JpegShot> {
    return captureAddon().openCamera({ ...this.#config, held: this.#settings?.held ?? {} }, wake);
  }

  protected receive({ settings, shots, ended }: Update<Shot | JpegShot>): void {
    if (settings) {
      // A camera that is unplugged again while it is being set up gives no values.
      this.#settings = { ...settings, held: { ...this.#settings?.held, ...settings.held } };
      if (this.#config.hardware_trigger && !ended) this.reportArmed();
    }
    for (const shot of shots) this.#queue.add(shot);
  }

  protected override drained(): Promise<void> {
    return this.#queue.drained();
  }

  #finish(shot: Shot): void {
    if ('frame' in shot && (this.#config.deinterlace ?? this.#settings?.interlaced)) keepTopField(shot.frame);
    this.deliver(shot);
  }
}
