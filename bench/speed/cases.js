// What the speed benchmark times: each case is a function that does its work once.
import assert from 'node:assert/strict';
import { Extractor } from '#dist/inspection/extractor.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { Scanner } from '#dist/inspection/scanner.js';
import { train } from '#dist/inspection/training/train.js';
import { paintCrack } from '#dist/simulator/surfaces.js';
import { frameSet, mapPixels, surface } from '../../test/support/frames.js';

export const FULL_HD = { width: 1920, height: 1080 };
export const TENTH = { width: 608, height: 341 };

export const piece = (seed, size = FULL_HD) =>
  surface(seed, { material: 'granite', vignetting: 0.3, ...size });

/** The same granite, a little warmer than grey. */
export function colouredPiece(seed, size) {
  const { pixels: grey, width, height } = piece(seed, size);
  const pixels = new Uint8Array(3 * grey.length);
  for (let at = 0; at < pixels.length; at++) pixels[at] = grey[Math.floor(at / 3)] * (1 - (at % 3) / 10);
  return { width, height, channels: 3, pixels };
}

/** A bright slab that lies a little differently each time on a black belt. */
export const slab = (seed) =>
  mapPixels(piece(seed), (level, x, y) =>
    Math.abs(x - 960 - (seed % 7)) < 840 && Math.abs(y - 540 - (seed % 5)) < 480
      ? 70 + level * 0.7
      : 12 + (level % 4),
  );

export async function learn(options, make = piece) {
  return (
    await train(
      frameSet(12, (seed) => make(seed)),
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

export function inspection(model, frame, { reason = 'ok', ...options } = {}) {
  const inspector = new Inspector(model, options);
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
    windows: upTo(({ operator }) => !['ridges', 'paths', 'network'].includes(operator.kind)),
    lines: upTo(({ operator }) => operator.kind !== 'network'),
    network: upTo(() => true),
    'frame checks': () => scanner.scan(frame),
    decision: inspection(model, frame),
  };
}
