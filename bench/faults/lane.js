import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SimulatedPlc } from '#dist/demo/plc.js';
import { monotonicMs } from '#dist/platform/clock.js';
import { packagePath } from '#dist/platform/package-path.js';
import { between, seededRandom } from '#dist/simulator/random.js';
import { startCli } from '../../test/support/cli.js';
import { readLog, unaccounted } from '../../test/support/recording.js';
import { scratchFolder } from '../../test/support/scratch.js';
import { FPS, isBad, partAt, PITCH_MS, SENSOR_MS, SIZE } from './belt.js';
import { FAULTS } from './faults.js';

// A frame may be this far from its trigger: 12 ms on the way, 10 of window, 10 of jitter and 3 of the PLC's own
// delay. That keeps it on its part, as docs/plc.md demands.
const TIMING = { travelMs: 400, maxTransitMs: 12 };
const MAX_PLC_DELAY_MS = 3;
const UNIT = readFileSync(packagePath('systemd/flawline@.service'), 'utf8');
const RESTART_MS = Number(/^RestartSec=(\d+)ms$/m.exec(UNIT)[1]);
const GIVE_UP_MS = 30_000;

/** One belt with its camera, station and PLC. It adds what it sees to `totals`. */
export class Lane {
  folder = scratchFolder();
  heard = [];
  isOver = false;
  isUndisturbed = true;
  active = new Set();
  soundMs = 0;

  constructor(seed, totals, owner) {
    Object.assign(this, { seed, totals, owner, random: seededRandom(seed) });
    this.plc = new SimulatedPlc(TIMING, (id) => this.link.trigger(id));
  }

  async start(template, openLink) {
    cpSync(template, this.folder, { recursive: true });
    this.link = await openLink(this.owner, {
      onVerdict: (payload) => {
        const { boot_id, seq } = JSON.parse(payload);
        this.heard.push({ boot_id, seq });
        this.plc.receive(payload);
      },
      onState: (state) => (this.state = state),
    });
    const command = [process.execPath, join(import.meta.dirname, 'camera.js'), String(this.seed)];
    const settings = {
      ...{ station: 'line1', recipe: 'belt', recipes_dir: '.', mode: 'triggered', threads: 1 },
      ...{ deadline_ms: 300, trigger: { window_ms: 10 }, console: { enabled: false } },
      source: { type: 'pipe', command, ...SIZE, format: 'GREY', fps: FPS, delay_ms: 0, jitter_ms: 10 },
      ...this.link.settings,
    };
    writeFileSync(join(this.folder, 'station.yaml'), JSON.stringify(settings));
    this.boot();
    while (this.state !== 'ready') await sleep(50);
    await this.daemon.stop();
    execFileSync('tar', ['-cf', 'backup.tar', '-C', 'data', '.'], { cwd: this.folder });
    this.supervised = this.supervise();
  }

  /** A PLC on Modbus forgets its parts, and gives the same ids again. Over MQTT it must not. */
  async restartPlc() {
    if (!this.link.restart) return;
    await this.link.restart();
    this.plc = new SimulatedPlc(TIMING, (id) => this.link.trigger(id));
  }

  boot() {
    const env = { ...process.env, NODE_OPTIONS: `--import=${import.meta.resolve('./wall-clock.js')}` };
    this.daemon = startCli(this.owner, ['run', '--config', join(this.folder, 'station.yaml')], { env });
  }

  async supervise() {
    while (!this.isOver) {
      this.boot();
      await this.daemon.ended;
      await sleep(RESTART_MS);
    }
  }

  childPid(script) {
    const read = (path) => {
      try {
        return readFileSync(`/proc/${path}`, 'utf8');
      } catch {
        return '';
      }
    };
    const { pid } = this.daemon;
    const children = execFileSync('sh', ['-c', `cat /proc/${pid}/task/*/children 2>/dev/null || true`], {
      encoding: 'utf8',
    });
    return Number(children.split(' ').find((child) => child && read(`${child}/cmdline`).includes(script)));
  }

  async runParts(isDone) {
    const pending = new Set();
    while (!isDone()) {
      const part = partAt(monotonicMs() - SENSOR_MS) + 1;
      const dueMs = part * PITCH_MS + SENSOR_MS;
      while (monotonicMs() < dueMs) await sleep(dueMs - monotonicMs());
      // A real PLC is never late. Such a part is not triggered, and not counted.
      if (monotonicMs() - dueMs > MAX_PLC_DELAY_MS) continue;
      const decided = this.plc.partArrives().then((decision) => this.count(part, decision, dueMs));
      pending.add(decided);
      void decided.then(() => pending.delete(decided));
    }
    await Promise.all(pending);
  }

  count(part, { ejected, verdict }, triggeredMs) {
    const { totals } = this;
    const kind = isBad(this.seed, part) ? 'bad' : 'good';
    totals[kind]++;
    if (!ejected) totals[`${kind}Passed`]++;
    if (!ejected && kind === 'bad') console.error('A bad part passed:', verdict, [...this.active]);
    if (verdict && verdict.verdict !== 'error') this.soundMs = Math.max(this.soundMs, triggeredMs);
  }

  /** Resolves with the time until the state is ready and a part that came afterwards has been inspected. */
  async recovery() {
    const sinceMs = monotonicMs();
    const isReady = () => this.state === 'ready' && this.soundMs > sinceMs;
    while (!isReady() && monotonicMs() - sinceMs < GIVE_UP_MS) await sleep(10);
    return monotonicMs() - sinceMs;
  }

  /** One to three faults of different kinds that overlap, then a rest, and so on. */
  async runFaults(isDone) {
    const { random, totals } = this;
    const pick = (list) => list[Math.floor(random() * list.length)];
    await this.recovery();
    while (!isDone()) {
      const kinds = [...new Set(Array.from({ length: pick([1, 2, 3]) }, () => pick(Object.keys(FAULTS))))];
      const plans = kinds.map((kind) => ({
        ...{ kind, name: pick(Object.keys(FAULTS[kind])) },
        ...{ afterMs: between(random, 0, 1000), forMs: between(random, 30, 3000) },
      }));
      this.isUndisturbed = !kinds.includes('process');
      await Promise.all(plans.map((plan) => this.cause(plan)));
      const ms = await this.recovery();
      if (ms > 5000)
        console.error(
          `Ready only after ${Math.round(ms)} ms:`,
          plans,
          this.daemon.output.stderr.slice(-1500),
        );
      totals.recoveriesMs.push(ms);
      totals.faults += plans.length;
      await sleep(between(random, 2000, 8000));
    }
  }

  async cause({ kind, name, afterMs, forMs }) {
    await sleep(afterMs);
    this.active.add(`${kind} ${name}`);
    const end = await FAULTS[kind][name](this);
    // What is over at once, such as a kill, counts as ended then.
    if (!/kill|backup|jump/.test(name)) await sleep(forMs);
    await end();
    this.active.delete(`${kind} ${name}`);
  }

  async stop() {
    this.isOver = true;
    await this.daemon.stop();
    await this.supervised;
    this.totals.heard += this.heard.length;
    this.totals.unaccounted += unaccounted(this.heard, readLog(join(this.folder, 'data'))).length;
  }
}
