import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { Cadence } from '#dist/sources/pipe/cadence.js';
import { watchCamera } from '../../support/captures.js';
import { surface } from '../../support/frames.js';
import { isRunning, pipeCamera, takenMs } from '../../support/pipes.js';
import { scratchFolder } from '../../support/scratch.js';
import { waitFor } from '../../support/wait.js';

const small = { type: 'pipe', width: 64, height: 16, format: 'GREY', fps: 20, jitter_ms: 200 };
const grey = Buffer.from(surface(1, { width: 64, height: 16 }).pixels);

/** What becomes of frames of 25 a second that arrive at these times. */
function dated(arrivals, pace) {
  const cadence = new Cadence({ fps: 25, jitter_ms: 50, delay_ms: 0, ...pace });
  return arrivals.map((capturedMs, ordinal) => cadence.date({ ordinal, capturedMs, frame: {} }));
}
const times = (count, at) => Array.from({ length: count }, (_, index) => at(index));

test('however a command is held up and catches up, no frame is dated much later than it was taken', () => {
  const holdUp = fc.record({ at: fc.nat(100), ms: fc.nat(2000), drainMs: fc.integer({ min: 0, max: 30 }) });
  fc.assert(
    fc.property(holdUp, ({ at, ms, drainMs }) => {
      const arrivals = times(300, (n) =>
        n < at ? 40 * n : Math.max(40 * n, 40 * at + ms + drainMs * (n - at)),
      );
      for (const [n, { shot, restart }] of dated(arrivals).entries()) {
        if (restart) break;
        if (shot?.frame) assert.ok(arrivals[n] - 40 * n <= 50 + 0.05 * (ms + 1000), `frame ${n} is old`);
        if (shot?.frame) assert.ok(shot.capturedMs <= arrivals[n]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a steady command loses only its first half second, and the stated delay is allowed for', () => {
  const shots = dated(
    times(100, (n) => 41 * n),
    { delay_ms: 70 },
  ).flatMap(({ shot }) => shot ?? []);
  assert.deepEqual(
    shots,
    times(86, (n) => ({ frame: {}, ordinal: n, sequence: n + 1, slot: 0, capturedMs: 41 * (n + 14) - 70 })),
  );
});

test('a lost frame is counted, and a command that stays behind is restarted', () => {
  const skipping = (lost) => dated(times(100, (n) => 40 * (n < 50 ? n : n + lost)));
  const [before, after] = skipping(1).slice(49);
  assert.equal(after.shot.sequence - before.shot.sequence, 2);
  const behind = skipping(10).slice(50);
  assert.ok(behind.every(({ shot }) => !shot?.frame));
  assert.equal(behind.at(-1).restart.fault, 'frame_dropped');
});

test('a rate that is not the stated one gives no frame, and says what to check', () => {
  const results = dated(times(200, (n) => 25 * n));
  assert.ok(results.every(({ shot }) => !shot));
  assert.match(results.at(-1).restart.detail, /about 40 frames a second, not a steady 25.*stride_bytes/);
});

test('padded YUV 4:2:0, as rpicam-vid writes it, is converted', async (t) => {
  const rows = (count, level, width, stride) =>
    times(count, () => Buffer.alloc(stride, 7).fill(level, 0, width));
  const buffer = Buffer.concat([...rows(16, 100, 48, 64), ...rows(8, 128, 24, 32), ...rows(8, 148, 24, 32)]);
  const { source } = pipeCamera(
    buffer,
    {
      ...small,
      width: 48,
      format: 'YU12',
      stride_bytes: 64,
      range: 'full',
    },
    { noiseless: true },
  );
  const { pixels } = await watchCamera(t, source).nextFrame();
  assert.deepEqual([...pixels.subarray(3 * 48)], times(48 * 15, () => [128, 86, 100]).flat());
});

test('a command that is held up, hangs or dies gives no old frame, and is replaced', async (t) => {
  const { source, pid } = pipeCamera(grey, small);
  const camera = watchCamera(t, source);
  await camera.nextFrame();
  // Our own event loop is no reason for a backlog.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);
  for (const [signal, fault, detail] of [
    ['SIGSTOP', 'no_signal', /sends no frames/],
    ['SIGKILL', 'no_camera', /ended by signal 9/],
  ]) {
    camera.skipAll();
    await camera.nextFrame();
    const victim = pid();
    process.kill(victim, signal);
    assert.match((await camera.nextFault(fault)).detail, detail);
    assert.ok(!isRunning(victim));
  }
  await camera.nextFrame();
  await camera.source.stop();
  assert.ok(!isRunning(pid()));
  for (const { frame, capturedMs } of camera.events.filter((event) => event.frame)) {
    assert.ok(capturedMs - takenMs(frame) < 300, `dated ${capturedMs - takenMs(frame)} ms late`);
  }
});

test('a command that ignores SIGTERM ends with the source, and so do its children', async (t) => {
  const file = join(scratchFolder(), 'pids');
  const command = [
    'sh',
    '-c',
    'trap "" TERM; sleep 600 & echo $$ $! >"$0.new"; mv "$0.new" "$0"; wait',
    file,
  ];
  const camera = watchCamera(t, { ...small, command });
  await waitFor('the command', () => existsSync(file));
  await camera.source.stop();
  const pids = readFileSync(file, 'utf8').trim().split(' ');
  await waitFor('both to end', () => !pids.some(isRunning));
});

test('an outage names the cause but no password, and no shell reads the arguments', async (t) => {
  const outage = async (change) => (await watchCamera(t, { ...small, ...change }).next(() => true)).detail;
  assert.match(
    await outage({ command: ['no-such-camera'] }),
    /^no-such-camera cannot be started.*No such file/,
  );
  assert.match(
    await outage({ command: ['true'], stride_bytes: 32 }),
    /rows of 64 bytes into stride_bytes 32/,
  );
  const complain = [
    'sh',
    '-c',
    'echo starting >&2; echo "$0" >&2; exit 3',
    '$HOME; rtsp://me:secret@camera/1?pwd=secret&rate=5',
  ];
  assert.equal(
    await outage({ command: complain }),
    'sh ended with status 3; it last said: $HOME; rtsp://camera/1?pwd=HIDDEN&rate=5',
  );
});

const large = { ...small, width: 256, height: 192, fps: 10 };
const scene = surface(1).pixels;
/** But for the noise, and the time in its first bytes. */
const isInStep = ({ pixels }) => pixels.every((level, at) => level >> 1 === scene[at] >> 1);

test('stray bytes at the start or later give no shifted frame, and the pipe finds its step again', async (t) => {
  const { source, behave } = pipeCamera(scene, large, { stray: '\n' });
  const camera = watchCamera(t, source);
  for (const stray of ['x', 'Setting pipeline to PLAYING ...\n', '-'.repeat(30_000)]) {
    await camera.nextFrame();
    behave({ stray });
    assert.match((await camera.nextFault('corrupt_frame')).detail, /out of step/);
  }
  await camera.nextFrame();
  for (const { frame, capturedMs } of camera.events.filter((event) => event.frame)) {
    assert.ok(isInStep(frame));
    // Less the default delay of a period.
    assert.ok(capturedMs + 100 > takenMs(frame) - 50, 'a frame is dated by the one before it');
  }
});

test('a frame that is cut short is an error, and spoils no other', async (t) => {
  const { source, show } = pipeCamera(scene, large);
  const camera = watchCamera(t, source);
  await camera.nextFrame();
  show(scene.subarray(0, 40_000));
  await camera.next(({ fault }) => fault === 'corrupt_frame' || fault === 'wrong_size');
  show(scene);
  await camera.nextFrame();
  assert.ok(camera.events.every(({ frame }) => !frame || isInStep(frame)));
});

test('a command that writes its frames to descriptor 3 may print what it likes', async (t) => {
  const { source, behave } = pipeCamera(scene, large, {
    fd: 3,
    stray: 'GST_ARGUS: Creating output stream\n',
  });
  const camera = watchCamera(t, source);
  await camera.nextFrame();
  behave({ stray: 'CONSUMER: Done\n' });
  for (let count = 0; count < 5; count++) assert.ok(isInStep(await camera.nextFrame()));
  assert.ok(!camera.events.some(({ fault }) => fault === 'corrupt_frame'));
});

test('padding that is not stated gives no frame, and the outage names the stride', async (t) => {
  const camera = watchCamera(t, pipeCamera(scene, { ...large, width: 250 }).source);
  assert.match(
    (await camera.nextFault('wrong_size')).detail,
    /writes 49152 bytes at a time.*stride_bytes 256/,
  );
  assert.ok(!camera.events.some(({ frame }) => frame));
});

test('a camera whose picture differs only by its clock is frozen, until its sensor works again', async (t) => {
  const { source, behave } = pipeCamera(scene, large, { noiseless: true });
  const camera = watchCamera(t, source);
  for (let count = 0; count < 5; count++) await camera.nextFault('frozen');
  assert.ok(camera.events.filter(({ frame }) => frame).length <= 1);
  behave({ noiseless: false });
  for (let count = 0; count < 3; count++) await camera.nextFrame();
});

test("a recipe's controls restart the command, and no frame of the old ones follows", async (t) => {
  const program = `const frame = () => require('crypto').randomBytes(64 * 16).fill(Number(process.argv[1]), 0, 1);
    let dueMs = performance.now();
    (function write() { require('fs').writeSync(1, frame()); setTimeout(write, (dueMs += 50) - performance.now()); })();`;
  const camera = watchCamera(t, {
    ...small,
    command: [process.execPath, '-e', program, '{gain}'],
    controls: { gain: 2 },
  });
  assert.equal((await camera.nextFrame()).pixels[0], 2);
  assert.deepEqual(camera.source.setup, { source: 'pipe', controls: { gain: 2 } });
  assert.equal(camera.source.setUp({ source: 'v4l2', controls: { gain: 9 } }), false);
  for (const [taught, gain] of [
    [{ source: 'pipe', controls: { gain: 7, other: 1 } }, 7],
    [undefined, 2],
  ]) {
    camera.skipAll();
    assert.equal(camera.source.setUp(taught), true);
    assert.equal((await camera.nextFrame()).pixels[0], gain);
  }
});
