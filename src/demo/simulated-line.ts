import type { Box, Frame } from '../imaging/frame.js';
import { monotonicMs } from '../platform/clock.js';
import { between, seededRandom, type Random } from '../simulator/random.js';
import { paintCrack, paintSpot, paintStain, renderSurface, type Material } from '../simulator/surfaces.js';
import { Playback, type PlaybackListener } from '../sources/playback.js';

const CAMERA = { width: 640, height: 480, vignetting: 0.35 };
const DEFECT_KINDS = ['crack', 'spot', 'stain'] as const;
const EDGE_MARGIN_PX = 90;
const FRAME_PERIOD_MS = 4;

/** The truth about a part, which the station is never told. */
export interface SimulatedPart {
  material: Material;
  defect: { kind: (typeof DEFECT_KINDS)[number]; box: Box } | null;
}

export interface SimulatorOptions {
  /** What the part with this number, from 0, is made of, and whether it must be good. */
  order: (index: number) => { material: Material; flawless: boolean };
  /** May be Infinity. */
  parts: number;
  fps: number;
  /** One part in this many has a defect, at a random place in each such group. */
  defectEvery: number;
  /** Called as a part comes under the camera, which films it until the result resolves. */
  onPart: (part: SimulatedPart) => Promise<void>;
}

/** Good material under the line's uneven, slightly flickering lamp. The line itself uses seeds from 0 up. */
export function photograph(material: Material, seed: number): Frame {
  const exposure = between(seededRandom(~seed), 0.97, 1.03);
  return renderSurface({ ...CAMERA, material, seed, exposure });
}

/** A production line that gives the same parts on every run. */
export class SimulatorSource extends Playback {
  constructor(private readonly options: SimulatorOptions) {
    super(options.fps);
  }

  protected async play(listener: PlaybackListener): Promise<void> {
    const { order, parts, defectEvery, onPart } = this.options;
    const random = seededRandom(0x51de);
    let defective = 0;
    for (let index = 0; index < parts; index++) {
      if (index % defectEvery === 0) defective = index + Math.floor(random() * defectEvery);
      const { material, flawless } = order(index);
      const frame = photograph(material, index);
      const kind = DEFECT_KINDS[Math.floor(index / defectEvery) % DEFECT_KINDS.length];
      const defect = index === defective && !flawless ? { kind, box: damage(frame, kind, random) } : null;
      listener.capture({ frame, capturedMs: await this.nextFrameTime() });
      const left = onPart({ material, defect }).then(() => true);
      while (!(await Promise.race([left, this.pause(FRAME_PERIOD_MS)]))) {
        listener.capture({ frame, capturedMs: monotonicMs() });
      }
    }
    listener.ended();
  }
}

function damage(frame: Frame, kind: (typeof DEFECT_KINDS)[number], random: Random): Box {
  const place = {
    x: between(random, EDGE_MARGIN_PX, frame.width - EDGE_MARGIN_PX),
    y: between(random, EDGE_MARGIN_PX, frame.height - EDGE_MARGIN_PX),
    seed: Math.floor(random() * 2 ** 31),
  };
  switch (kind) {
    case 'crack':
      return paintCrack(frame, {
        ...place,
        angleDeg: between(random, 0, 180),
        lengthPx: between(random, 120, 220),
        widthPx: between(random, 4, 7),
        contrast: -0.9,
      });
    case 'spot':
      return paintSpot(frame, { ...place, radiusPx: between(random, 14, 22), contrast: -0.9 });
    case 'stain':
      return paintStain(frame, { ...place, radiusPx: between(random, 35, 55), contrast: -0.65 });
  }
}
