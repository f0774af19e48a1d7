import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Config } from '../config/schema.js';
import type { EventListener, StationEvent } from '../contract/events.js';
import type { Inputs, Outputs } from '../contract/ports.js';
import type { StationState } from '../contract/state.js';
import type { VerdictRecord } from '../contract/verdict-fields.js';
import type { Frame } from '../imaging/frame.js';
import { openAdapters } from '../io/table.js';
import { loadAddon } from '../platform/addon.js';
import { monotonicMs } from '../platform/clock.js';
import { coalesce } from '../platform/coalesce.js';
import { JobWorker } from '../quality/jobs/job-worker.js';
import { InspectorResults } from '../quality/inspector-results.js';
import type { ManagedStation } from '../quality/managed-station.js';
import { SamplingSession } from '../quality/qualification/sampling.js';
import { RecipeChanges } from '../quality/recipe-changes.js';
import { TeachingSession } from '../quality/teaching.js';
import type { Recipe } from '../recipes/recipe.js';
import type { AnySource, PlaybackListener } from '../sources/playback.js';
import { CameraFit } from './camera-fit.js';
import { ContinuousMode } from './continuous.js';
import { Controls } from './controls.js';
import { Inspecting } from './inspecting.js';
import { InspectionThread } from './inspection-thread.js';
import { Intake } from './intake.js';
import { Monitor, type SettledPart } from './monitor.js';
import { PartQueue } from './part-queue.js';
import { RecipeWatch } from './recipe-watch.js';
import { Recorder } from './recorder.js';
import { Reporter } from './reporter.js';
import { standstillFor } from './standstill.js';
import { Status } from './status.js';
import { TrafficLog } from './traffic.js';
import { TriggeredMode } from './triggered.js';
import { Watchdog } from './watchdog.js';
import { WebMode } from './web-mode.js';

const HEARTBEAT_MS = 1000;
const STUCK_MS = 3 * HEARTBEAT_MS;
/** How long a stop waits for the parts that are under way. */
const STOP_GRACE_MS = 2000;

interface StationSetup {
  config: Config;
  /** The one that the configuration names, if it names one. */
  recipe: Recipe | undefined;
  source: AnySource;
  log: Logger;
}

/** What lies above the station, but starts and stops with it: the console. */
export interface Frontend {
  start(): Promise<void>;
  settled(record: VerdictRecord): void;
  stop(): Promise<void>;
}

/** What shapes the verdicts and their record. The broker's section and a pipe's command may hold secrets. */
function settingsOnRecord({
  recipe,
  mode,
  shadow,
  web,
  deadline_ms,
  trigger,
  standstill_ms,
  source,
  audit,
}: Config) {
  const publicSource = { ...source, command: undefined };
  return { recipe, mode, shadow, web, deadline_ms, trigger, standstill_ms, audit, source: publicSource };
}

/** Wires a source, the inspection, the audit log, the adapters and teaching together. */
export class Station {
  /** The public members are for use between `start` and `stop`. */
  readonly controls: Controls;
  readonly monitor = new Monitor();
  readonly jobs: JobWorker;
  readonly teaching: TeachingSession;
  readonly changes: RecipeChanges;
  readonly sampling: SamplingSession;
  readonly inspectorResults: InspectorResults;
  /** Only in web mode. */
  web: WebMode | undefined;
  private readonly traffic = new TrafficLog();
  private readonly status: Status;
  private readonly parts: PartQueue;
  private readonly mode: ContinuousMode | TriggeredMode;
  private readonly cameraFit: CameraFit;
  private readonly watchdog: Watchdog;
  private readonly checkFiles: () => Promise<void>;
  // These five exist from `start` on.
  private inspection!: InspectionThread;
  private inspecting!: Inspecting;
  private recorder!: Recorder;
  private outputs!: Outputs;
  private reporter!: Reporter;
  private frontend: Frontend | undefined;
  private heartbeatTimer: NodeJS.Timeout | undefined;
  private heartbeats = 0;
  private pingedMs: number | undefined;

  constructor(readonly setup: StationSetup) {
    const { config, recipe, log } = setup;
    const status = (this.status = new Status(log));
    this.cameraFit = new CameraFit('width' in config.source ? config.source : undefined);
    this.watchdog = new Watchdog(log);
    this.controls = new Controls({
      config,
      configured: recipe,
      status,
      prepare: async (next) => {
        const misfit = this.cameraFit.misfit(next);
        if (misfit) throw new Error(misfit);
        await this.inspection.load(next);
      },
      changed: (...event) => {
        log.info(event[1], `Changed by request: ${event[0]}`);
        this.inspecting.setUpCamera();
        this.announce(event);
      },
    });
    this.parts = new PartQueue((frame, part) => this.inspecting.inspect(frame, part), {
      settled: (part, first) => {
        const outcome = this.web ? this.web.settled(part, first) : first;
        if (outcome) this.reporter.settled(part, outcome);
      },
      late: (part, inspection) => this.reporter.late(part, inspection),
    });
    const intake = new Intake(config.deadline_ms, this.controls, this.parts, status);
    this.mode = this.isTriggered
      ? new TriggeredMode(config.trigger, intake, status)
      : new ContinuousMode(intake, status, config.mode === 'web');
    const recipeWatch = new RecipeWatch(config.recipes_dir, this.controls, status);
    this.checkFiles = coalesce(() => recipeWatch.check().then(() => this.controls.guardSettings()));
    this.jobs = new JobWorker(config.data_dir);
    this.teaching = new TeachingSession(config, this.managed());
    this.changes = new RecipeChanges(config, this.managed(), this.teaching, this.jobs);
    this.sampling = new SamplingSession(config, this.managed(), this.jobs);
    this.inspectorResults = new InspectorResults(this.managed(), this.jobs);
  }

  get state(): StationState {
    const { recipe, lot, paused } = this.controls;
    const settings = {
      recipe: recipe.name,
      recipe_hash: recipe.hash,
      lot,
      paused,
      shadow: this.setup.config.shadow,
      ...(this.web && { roll: this.web.roll }),
    };
    return { ...this.identity, ...this.status.condition, ...settings };
  }

  /** For each configured way to the line, whether a verdict could be sent. */
  get connections(): Partial<Record<string, boolean>> {
    return this.outputs.connections();
  }

  get isConnected(): boolean {
    return Object.values(this.connections).every(Boolean);
  }

  /** Why verdicts do not reach the line, if they do not. */
  get silence(): string | undefined {
    return this.outputs.silence();
  }

  /** What passes between station and line, for whoever commissions them. */
  get line() {
    const { accepted, refused } = this.traffic;
    return { registers: this.outputs.registers(), accepted, refused };
  }

  /** False when the inspection thread has not answered for some seconds. */
  get isAlive(): boolean {
    return this.pingedMs === undefined || monotonicMs() - this.pingedMs < STUCK_MS;
  }

  /** Fails if a secret, the recipe or the audit log is unusable. A missing camera or broker is waited for. */
  async start(frontend?: Frontend): Promise<void> {
    const { config, recipe, source, log } = this.setup;
    this.frontend = frontend;
    // Without a recipe, a missing addon would first show as a camera that cannot be opened.
    loadAddon();
    this.outputs = await openAdapters(config, this.inputs(), log);
    this.inspection = new InspectionThread(config);
    this.inspecting = new Inspecting(this.inspection, this.controls, source, this.sampling);
    try {
      if (recipe) await this.inspection.load(recipe);
      this.recorder = await Recorder.open(config, this.status);
    } catch (error) {
      await this.inspection.stop();
      throw error;
    }
    this.recorder.recordEvent('settings', settingsOnRecord(config));
    await this.controls.restore();
    const { boot_id, recipe: name } = this.state;
    log.info({ boot_id, recipe: name }, `Station ${config.station} is starting`);
    const { recorder, outputs, status } = this;
    this.reporter = new Reporter(config, recorder, outputs, status, standstillFor(config), this.settled);
    const teach = (frame: Frame) => this.teaching.offer(frame, { good: true, references: false });
    const announce: EventListener = (...event) => this.announce(event);
    this.web =
      config.web && new WebMode({ config, web: config.web, recorder, outputs, status, announce, teach });
    this.inspecting.dirt = this.web?.line.dirt;
    status.listen(announce);
    await Promise.all([this.teaching.recover(), this.sampling.recover()]);
    // With a healthy broker, the very first verdict is then delivered too.
    await outputs.start();
    this.heartbeatTimer = setInterval(() => void this.beat(), HEARTBEAT_MS);
    await frontend?.start();
    this.inspecting.setUpCamera();
    source.start(this.sourceListener());
    this.watchdog.ready();
  }

  /** Every part that has arrived still gets its verdict. */
  async stop(): Promise<void> {
    this.watchdog.stopping();
    this.teaching.abandon();
    this.jobs.stop();
    await this.frontend?.stop();
    await this.setup.source.stop();
    this.mode.stop();
    clearInterval(this.heartbeatTimer);
    const underWay = Promise.all([this.parts.drain(), this.controls.idle]);
    await Promise.race([underWay, sleep(STOP_GRACE_MS, undefined, { ref: false })]);
    this.parts.abandon({ fault: 'stopping', detail: 'The station stopped before the inspection ended.' });
    this.outputs.hurry();
    await Promise.all([this.recorder.drain(), this.web?.stop()]);
    await this.outputs.stop();
    await this.inspection.stop();
    await this.recorder.close();
    this.setup.log.info('Stopped');
  }

  private get isTriggered(): boolean {
    return this.setup.config.mode === 'triggered';
  }

  private get identity(): { station: string; boot_id: number } {
    return { station: this.setup.config.station, boot_id: this.recorder.bootId };
  }

  private inputs(): Inputs {
    const { mode } = this;
    return {
      trigger: mode instanceof TriggeredMode ? (trigger) => mode.trigger(trigger) : undefined,
      count:
        this.setup.config.web?.travel === 'encoder'
          ? (count) => this.web?.line.travel.count(count, monotonicMs())
          : undefined,
      request: async (request, actor) => {
        if (request.kind !== 'roll') return this.controls.request(request, actor);
        if (!this.web) throw new Error('Only a station in web mode has rolls.');
        return this.web.startRoll(request.roll, actor);
      },
      state: () => this.state,
      lastPartId: () => this.recorder.lastRun.partId,
      trace: (traffic) => this.traffic.add(traffic),
      lineFault: (adapter, fault) => this.status.lineFault(adapter, fault),
      warn: (warning, detail) => this.status.warn(warning, detail),
      recordEvent: (...event) => this.recorder.recordEvent(...event),
    };
  }

  private managed(): ManagedStation {
    const { controls, monitor } = this;
    return {
      recipe: () => ('model' in controls.recipe ? controls.recipe : undefined),
      misfit: (recipe) => this.cameraFit.misfit(recipe),
      cameraSetup: () => this.setup.source.setup,
      partsPerHour: () => 3600 * (this.isTriggered ? monitor.parts : monitor.frames).lastPerSecond,
      activateVersion: (name, store) => controls.activateVersion(name, store),
      setTeaching: (teaching, actor) => controls.setTeaching(teaching, actor),
      setSampling: (sampling, actor) => controls.setSampling(sampling, actor),
      setCheckFailed: (hasFailed) => controls.setCheckFailed(hasFailed),
      isBusy: () => controls.teaching || controls.sampling,
      recordRow: (row) => this.recorder.recordRow(row),
      keepRecent: () => this.recorder.keepRecent(),
      recordEvent: (...event) => this.recorder.recordEvent(...event),
    };
  }

  /** The mode hears first, since verdicts wait for it. */
  private sourceListener(): PlaybackListener {
    const { mode, monitor } = this;
    return {
      capture: (capture) => {
        if ('frame' in capture) this.checkFit(capture.frame);
        mode.capture(capture);
        monitor.captured(capture);
        // The other modes choose the frames of good material: one for each part, or for each view's length.
        const good = this.setup.config.mode === 'continuous';
        if ('frame' in capture) this.teaching.offer(capture.frame, { good, references: true });
      },
      outage: (fault, detail) => {
        this.cameraFit.forget();
        mode.outage(fault, detail);
        monitor.cameraChanged(fault);
      },
      armed() {
        mode.armed();
        monitor.cameraChanged(null);
      },
      ended: () => {
        void this.parts.drain().then(() => this.web?.rest());
        mode.ended();
      },
      skipping: (detail) => this.status.warn('images_skipped', detail),
    };
  }

  /** Between parts too, so that the state is not `ready` until the first one fails. */
  private checkFit(frame: Frame): void {
    const { recipe } = this.controls;
    this.cameraFit.saw(frame);
    const misfit = 'model' in recipe && this.cameraFit.misfit(recipe);
    if (misfit) this.status.fault('wrong_size', misfit);
  }

  private readonly settled = (part: SettledPart): void => {
    this.monitor.settled(part, this.setup.config.shadow || this.silence === undefined);
    this.frontend?.settled(part.record);
    if (part.frame && this.isTriggered) this.teaching.offer(part.frame, { good: true, references: false });
  };

  private announce(event: StationEvent): void {
    this.recorder.recordEvent(...event);
    this.outputs.publishState(this.state);
  }

  /** The beat goes through the inspection thread, so it stops when that is stuck. */
  private async beat(): Promise<void> {
    this.status.expire();
    void this.checkFiles();
    if (this.pingedMs !== undefined) return;
    this.pingedMs = monotonicMs();
    await this.inspection.ping();
    this.pingedMs = undefined;
    this.watchdog.feed(this.status.condition);
    this.outputs.publishHeartbeat({ ...this.identity, counter: ++this.heartbeats });
  }
}
