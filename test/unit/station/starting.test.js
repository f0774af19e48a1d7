import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pino } from 'pino';
import { monotonicMs } from '#dist/platform/clock.js';
import { NO_FRAME } from '#dist/station/frame-matcher.js';
import { deadlines } from '#dist/station/part.js';
import { Reporter } from '#dist/station/reporter.js';
import { Status } from '#dist/station/status.js';

test('a trigger before the first frame gets an error, and does not put off `ready`', () => {
  const status = new Status(pino({ enabled: false }));
  const records = [];
  const recorder = { bootId: 1, record: (part, outcome, record) => records.push(record) };
  const config = { station: 'line1', mode: 'triggered', deadline_ms: 300 };
  const reporter = new Reporter(config, recorder, {}, status, undefined, () => undefined);
  const missFrame = (startMs) => {
    const part = { recipe: { name: 'oak' }, content: NO_FRAME, capturedMs: startMs };
    reporter.settled({ ...part, ...deadlines(startMs, config.deadline_ms) }, NO_FRAME);
    return status.condition.state;
  };

  const earlyMs = monotonicMs() - 1;
  assert.equal(missFrame(earlyMs), 'starting');
  status.working();
  assert.equal(missFrame(earlyMs), 'ready', 'one that was still waiting when the first frame came');
  assert.equal(missFrame(monotonicMs()), 'fault');
  assert.deepEqual(
    records.map(({ verdict, reason }) => [verdict, reason]),
    Array(3).fill(['error', 'no_frame']),
  );
});
