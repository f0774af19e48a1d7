import assert from 'node:assert/strict';
import { Inspector } from '#dist/inspection/inspector.js';
import { frameSet, overlaps } from './frames.js';
import { train } from './training.js';

/** An inspector trained on `make(0)` to `make(39)`. */
export async function inspectorOf(make, options) {
  return new Inspector((await train(frameSet(40, make), options)).model);
}

/** Of 200 frames that training did not see, at most 5% may be false rejects. With fewer, chance would decide. */
export function assertPasses(inspector, make) {
  const failed = Array.from({ length: 200 }, (_, i) => inspector.inspect(make(100 + i))).filter(
    ({ verdict }) => verdict !== 'pass',
  );
  assert.ok(
    failed.length <= 10,
    failed.map(({ reason, score, threshold }) => `${reason} ${score} / ${threshold}`).join('\n'),
  );
}

/** Paints a defect, checks that it is rejected with a box on it, and gives that defect. */
export function assertFinds(inspector, frame, paint, mark) {
  const truth = paint(frame, mark);
  const { verdict, reason, score, threshold, defects } = inspector.inspect(frame);
  const what = JSON.stringify({ mark, verdict, reason, score, threshold, defects });
  assert.ok(reason === 'defect' && overlaps(defects[0], truth), what);
  return defects[0];
}
