import { webSchema } from '#dist/config/web.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { NoiseRows } from '#dist/simulator/noise.js';
import { seededRandom } from '#dist/simulator/random.js';
import { renderSurface } from '#dist/simulator/surfaces.js';
import { filmWeb } from '#dist/simulator/web.js';
import { WebLine } from '#dist/web/line.js';
import { Viewer } from '#dist/web/viewer.js';
import { frameSet, greyFrame } from './frames.js';
import { train } from './training.js';

export const VIEW = { width: 256, height: 192 };
export const MM_PER_PX = 0.25;
/** The web reaches this far beyond each side of the picture, so that it can wander. */
export const MARGIN_PX = 16;
export const PERIOD_MS = 20;

/** Faint fibres over a cloudy formation. */
function paper(width, height, seed) {
  const random = seededRandom(seed);
  const [fibres, clouds] = [2.5, 14].map((cellPx) => new NoiseRows(width, cellPx, cellPx, random));
  const pixels = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    const [fine, coarse] = [fibres.next(), clouds.next()];
    for (let x = 0; x < width; x++) pixels[y * width + x] = 190 + 7 * fine[x] + 6 * coarse[x];
  }
  return { width, height, channels: 1, pixels };
}

/** A length of `paper`, or of one of the simulator's materials. */
export function makeWeb(material, lengthPx, seed = 1, view = VIEW) {
  const width = view.width + 2 * MARGIN_PX;
  return material === 'paper'
    ? paper(width, lengthPx, seed)
    : renderSurface({ material, width, height: lengthPx, seed });
}

/** With sensor noise, fixed shading and sideways wander. */
export function shoot(web, positionPx, seed, view = VIEW) {
  const leftPx = MARGIN_PX + 6 * Math.sin(positionPx / 700);
  return filmWeb(web, { ...view, positionPx, leftPx, seed, vignetting: 0.25 });
}

/** A recipe's model, from 60 views of another piece. */
export async function learnWeb(material, options, view = VIEW) {
  const web = makeWeb(material, 61 * view.height, 99, view);
  return (
    await train(
      frameSet(60, (index) => shoot(web, index * view.height, index, view)),
      { falseRejectRate: 0.001, ...options },
    )
  ).model;
}

/** The same picture from a camera that is mounted so that the web moves this way. */
export function turned(frame, direction) {
  const { width, height, pixels } = frame;
  if (direction === 'down') return frame;
  if (direction === 'up') return greyFrame(width, height, (x, y) => pixels[(height - 1 - y) * width + x]);
  return greyFrame(height, width, (x, y) => pixels[(direction === 'right' ? x : height - 1 - x) * width + y]);
}

/** The station's way from frames to a web's events, without its threads and its log. */
export function followWeb(model, settings = {}, stored = undefined) {
  const config = webSchema.parse({ mm_per_px: MM_PER_PX, ...settings });
  const heard = {
    defect: [],
    gap: [],
    mark: [],
    stop: [],
    warnings: new Set(),
    pictures: [],
    rolls: new Map(),
  };
  let frames = 0;
  const nowMs = () => frames * PERIOD_MS;
  const line = new WebLine(
    config,
    { bootId: stored ? 2 : 1, stored, nowMs: 0, periodMs: PERIOD_MS, isPlayback: true },
    {
      message: ([kind, event], delayMs) =>
        heard[kind].push(kind === 'mark' ? { ...event, atMs: nowMs() + delayMs } : event),
      record: ([table, row]) => table === 'rolls' && heard.rolls.set(row.roll, row),
      picture: (key) => heard.pictures.push(key.defect_id),
      warn: (warning) => heard.warnings.add(warning),
    },
  );
  const inspector = new Inspector(model);
  const viewer = new Viewer(config);
  const observe = (period) => line.observe({ atMs: nowMs(), recipe: 'web', ...period });
  return {
    line,
    heard,
    /** Gives the verdict, or why a pass was withheld. `count` is the encoder's. */
    show(frame, count) {
      frames++;
      if (count !== undefined) line.travel.count(count, nowMs());
      const { inspection, sight } = viewer.inspect(frame, inspector, line.dirt.order());
      const objection = observe({
        frame,
        sight,
        cause: inspection.verdict === 'error' ? 'fault' : undefined,
      });
      return (inspection.verdict === 'pass' && objection) || inspection.verdict;
    },
    /** A frame period in which nothing is inspected. */
    skip(cause, frame) {
      frames++;
      observe({ cause, frame, sight: frame && viewer.locate(frame) });
    },
    /** Gives the ended defects, the gaps, and the roll's row. */
    end() {
      line.rest();
      inspector.close();
      return {
        defects: heard.defect.filter(({ ended }) => ended),
        gaps: heard.gap,
        roll: heard.rolls.get(line.row.roll),
      };
    },
  };
}

/** Positions from 0 to `endPx` at up to `stepPx` a frame, with ramps, stops, and now and then a stretch backwards. */
export function* unsteady(endPx, stepPx) {
  const SPEEDS = [
    [1, 150],
    [0, 15],
    [1, 60],
    [-0.5, 20],
    [0.6, 40],
  ];
  let [px, speed] = [0, 0];
  for (let phase = 0; ; phase++) {
    const [target, frames] = SPEEDS[phase % SPEEDS.length];
    for (let frame = 0; frame < frames; frame++) {
      yield px;
      speed += Math.max(-0.13, Math.min(0.13, target - speed));
      px += speed * stepPx;
      if (px > endPx) return;
    }
  }
}

export function* steady(endPx, stepPx, startPx = 0) {
  for (let px = startPx; px <= endPx; px += stepPx) yield px;
}
