import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectGateway } from '#dist/demo/gateway.js';
import { SimulatedPlc } from '#dist/demo/plc.js';
import { monotonicMs } from '#dist/platform/clock.js';
import { startCli } from './cli.js';
import { startMosquitto } from './mosquitto.js';
import { pipeCamera } from './pipes.js';
import { scratchFolder } from './scratch.js';
import { subscribe } from './subscriber.js';

/** A pipe takes a while to restart, and a loaded machine is a fault of its own: a clean run may be retried. */
const CLEAN_RUN_ATTEMPTS = 6;

/**
 * A moving line with the daemon, Mosquitto and the simulated PLC. Parts come every `pitchMs`, and the sensor
 * is two parts before the camera, so that three are in flight. `good` and `bad` are grey pixels of 320x240.
 */
export async function startConveyor(t, { recipesDir, good, bad, pitchMs, fps }) {
  const broker = await startMosquitto(t);
  const heard = await subscribe(t, broker.url, 'line1');
  const camera = pipeCamera(good, { width: 320, height: 240, fps, jitter_ms: 0.4 * pitchMs });
  const trigger = { offset_ms: 2 * pitchMs, window_ms: 0.3 * pitchMs };
  const configPath = join(scratchFolder(), 'station.yaml');
  const settings = { station: 'line1', recipes_dir: recipesDir, recipe: 'weave', mode: 'triggered', trigger };
  const mqtt = { url: broker.url };
  writeFileSync(
    configPath,
    JSON.stringify({
      ...settings,
      deadline_ms: 3.5 * pitchMs,
      source: camera.source,
      mqtt,
      console: { enabled: false },
    }),
  );
  const daemon = startCli(t, ['run', '--config', configPath]);
  await heard.first('state', ({ state }) => state === 'ready');

  const received = [];
  let sendTrigger;
  const plc = new SimulatedPlc({ travelMs: 4 * pitchMs, maxTransitMs: 0.35 * pitchMs }, (id) =>
    sendTrigger(id),
  );
  const gateway = await connectGateway(broker.url, 'line1', (payload) => {
    received.push(JSON.parse(payload));
    plc.receive(payload);
  });
  t.after(() => gateway.stop());

  /**
   * Runs a part for each letter, `g` for good and `b` for bad, and fails if a bad one gets through.
   * `disturb(index, send)` is called in place of sending that part's trigger.
   */
  async function run(kinds, disturb = (_index, send) => send()) {
    const pending = [];
    for (const [index, kind] of [...kinds].entries()) {
      camera.show(kind === 'g' ? good : bad, monotonicMs() + trigger.offset_ms - 0.1 * pitchMs);
      sendTrigger = (id) => disturb(index, () => gateway.trigger(id));
      pending.push(plc.partArrives().then((decision) => ({ kind, ...decision })));
      await sleep(pitchMs);
    }
    const parts = await Promise.all(pending);
    assert.deepEqual(
      parts.filter(({ kind, ejected }) => kind === 'b' && !ejected),
      [],
      'a bad part got through',
    );
    return parts;
  }

  /** Fails unless there is a run in which each part is judged as what it is. */
  async function runClean(kinds, disturb) {
    for (let attempt = 1; ; attempt++) {
      const parts = await run(kinds, disturb);
      const wrong = parts.filter(({ kind, verdict }) => verdict?.reason !== (kind === 'g' ? 'ok' : 'defect'));
      if (wrong.length === 0) return parts;
      assert.ok(attempt < CLEAN_RUN_ATTEMPTS, `Misjudged: ${JSON.stringify(wrong)}\n${daemon.output.stderr}`);
      t.diagnostic(
        `attempt ${attempt} misjudged: ${wrong.map(({ verdict }) => verdict?.reason ?? 'no verdict')}`,
      );
    }
  }

  return { broker, daemon, configPath, received, run, runClean };
}
