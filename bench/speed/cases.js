// What the speed benchmark times: each case is a function that does its work once.
import assert from 'node:assert/strict';
import { Extractor } from '#dist/inspection/extractor.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { Scanner } from '#dist/inspection/scanner.js';
import { train } from '#dist/inspection/training/train.js';
import { paintCrack } from '#dist/simulator/surfaces.js';
import { frameSet, surface } from '../../test/support/frames.js';

export const FULL_HD = { width: 1920, height: 1080 };
export const TENTH = { width: 608, height: 341 };

export const piece = (seed, size = FULL_HD) =>
  surface(seed, { material: 'granite', vignetting: 0.3, ...size });

export async function learn(options, size) {
  return (
    await train(
      frameSet(12, (seed) => piece(seed, size)),
      options,
    )
  ).model;
}

/** Cracks 40 pixels long, every 60 pixels. */
export function crackedAllOver() {
  const frame = piece(101);
  for (let y = 30; y < frame.height; y += 60) {
    for (let x = 30; x < frame.width; x += 60)
      paintCrack(frame, { x, y, angleDeg: x + y, lengthPx: 40, widthPx: 2, contrast: -1, seed: x });
  }
  return frame;
}

export function inspection(model, frame, { threads = 1, reason = 'ok' } = {}) {
  const inspector = new Inspector(model, { threads });
  assert.equal(inspector.inspect(frame).reason, reason, model.method);
  return () => inspector.inspect(frame);
}

/** The way to a verdict, cut off after each stage: block means and light, each level's channels, the whole scan. */
export function stages(model, frame) {
  const upTo = (keep) => {
    const extractor = new Extractor({ ...model, channels: model.channels.filter(keep) });
    return () => (extractor.measureBlocks(frame), extractor.extract(frame));
  };
  const scanner = new Scanner(model);
  return {
    correction: upTo(() => false),
    windows: upTo(({ operator }) => operator.kind !== 'ridges'),
    lines: upTo(() => true),
    'frame checks': () => scanner.scan(frame),
    decision: inspection(model, frame),
  };
}
