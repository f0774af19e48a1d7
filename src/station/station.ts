import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { loadAddon } from '../platform/addon.js';
import type { Config } from '../config/schema.js';
import { Console } from '../console/console.js';
import type { Plant } from '../quality/managed-station.js';
import { monotonicMs } from '../platform/clock.js';
import type { Frame } from '../imaging/frame.js';
import { resolveBroker } from '../io/mqtt/broker.js';
import { Line, type LineListener } from '../io/mqtt/adapter.js';
import type { StateMessage } from '../io/mqtt/topics.js';
import type { Recipe } from '../recipes/recipe.js';
import type { AnySource } from '../sources/playback.js';
import { ContinuousMode } from './continuous.js';
import { Controls } from './controls.js';
import { InspectionThread } from './inspection-thread.js';
import { Intake } from './intake.js';
import { PartQueue } from './part-queue.js';
import type { Outcome, Part } from './part.js';
import { Recorder } from './recorder.js';
import { Reporter } from './reporter.js';
import { Requests } from './requests.js';
import { standstillFor } from './standstill.js';
import { Status } from './status.js';
import { TriggeredMode } from './triggered.js';
import { Watchdog } from './watchdog.js';
import { watchedBy } from './watching.js';

const HEARTBEAT_MS = 1000;
const STUCK_MS = 3 * HEARTBEAT_MS;
/** How long a stop waits for the parts that are under way. */
const STOP_GRACE_MS = 2000;

export interface StationSetup {
  config: Config;
  /** The one that the configuration names, if it names one. */
  recipe: Recipe | undefined;
  source: AnySource;
  log: Logger;
}

/** What shapes the verdicts and their record. The broker's section and a pipe's command may hold secrets. */
function settingsOnRecord({ recipe, mode, deadline_ms, trigger, standstill_ms, source, audit }: Config) {
  return {
    recipe,
    mode,
    deadline_ms,
    trigger,
    standstill_ms,
    audit,
    source: { ...source, command: undefined },
  };
}

/** Wires a source, the inspection, the audit log, the line and the console together. */
export class Station {
  /** For use between `start` and `stop`, as is `state`. */
  readonly controls: Controls;
  private readonly status: Status;
  private readonly parts: PartQueue;
  private readonly mode: ContinuousMode | TriggeredMode;
  private readonly watchdog: Watchdog;
  // These four exist from `start` on.
  private inspection!: InspectionThread;
  private recorder!: Recorder;
  private line!: Line;
  private reporter!: Reporter;
  private console: Console | undefined;
  private heartbeatTimer: NodeJS.Timeout | undefined;
  private heartbeats = 0;
  private pingedMs: number | undefined;

  constructor(private readonly setup: StationSetup) {
    const { config, recipe, log } = setup;
    const status = (this.status = new Status(log));
    this.watchdog = new Watchdog(log);
    this.controls = new Controls({
      config,
      configured: recipe,
      status,
      prepare: (next) => this.prepare(next),
      changed: (kind, details) => {
        log.info(details, `Changed by request: ${kind}`);
        this.announce(kind, details);
      },
    });
    this.parts = new PartQueue((frame, part) => this.inspect(frame, part), {
      settled: (part, outcome) => this.reporter.settled(part, outcome),
      late: (part, inspection) => this.reporter.late(part, inspection),
    });
    const intake = new Intake(config.deadline_ms, this.controls, this.parts, status);
    this.mode =
      config.mode === 'triggered'
        ? new TriggeredMode(config.trigger, intake, status)
        : new ContinuousMode(intake, status);
  }

  get state(): StateMessage {
    const { recipe, lot, paused } = this.controls;
    return {
      ...this.identity,
      ...this.status.condition,
      recipe: recipe.name,
      recipe_hash: recipe.hash,
      lot,
      paused,
    };
  }

  /** Undefined while the console does not listen. */
  get consoleUrl(): string | undefined {
    return this.console?.url;
  }

  /** Fails if a secret, the recipe or the audit log is unusable. A missing camera or broker is waited for. */
  async start(): Promise<void> {
    const { config, recipe, source, log } = this.setup;
    // Without a recipe, a missing addon would first show as a camera that cannot be opened.
    loadAddon();
    const broker = await resolveBroker(config.mqtt);
    if (config.console.enabled) this.console = await Console.create(config, this.plant());
    this.inspection = new InspectionThread(config.threads);
    try {
      if (recipe) await this.prepare(recipe);
      this.recorder = await Recorder.open(config, this.status);
    } catch (error) {
      await this.inspection.stop();
      throw error;
    }
    this.recorder.recordEvent('settings', settingsOnRecord(config));
    await this.controls.restore();
    const { boot_id, recipe: name } = this.state;
    log.info({ boot_id, recipe: name }, `Station ${config.station} is starting`);
    this.line = new Line(
      { broker, extra: config.mqtt.extra, listener: this.lineListener(), log },
      this.state,
    );
    this.reporter = new Reporter(
      config,
      this.recorder,
      this.line,
      this.status,
      standstillFor(config),
      this.console,
    );
    this.status.listen((kind, details) => this.announce(kind, details));
    // With a healthy broker, the very first verdict is then delivered too.
    await this.line.start();
    this.heartbeatTimer = setInterval(() => void this.beat(), HEARTBEAT_MS);
    await this.console?.listen(log);
    source.start(this.console ? watchedBy(this.console, this.mode) : this.mode);
    this.watchdog.ready();
  }

  /** Every part that has arrived still gets its verdict. */
  async stop(): Promise<void> {
    this.watchdog.stopping();
    await this.console?.stop();
    await this.setup.source.stop();
    this.mode.stop();
    clearInterval(this.heartbeatTimer);
    const underWay = Promise.all([this.parts.drain(), this.controls.loading?.result]);
    await Promise.race([underWay, sleep(STOP_GRACE_MS, undefined, { ref: false })]);
    this.parts.abandon({ fault: 'stopping', detail: 'The station stopped before the inspection ended.' });
    await this.recorder.drain();
    await this.line.stop();
    await this.inspection.stop();
    await this.recorder.close();
    this.setup.log.info('Stopped');
  }

  private get identity(): { station: string; boot_id: number } {
    return { station: this.setup.config.station, boot_id: this.recorder.bootId };
  }

  private lineListener(): LineListener {
    const { mode } = this;
    const requests = new Requests(this.controls);
    return {
      trigger: mode instanceof TriggeredMode ? (trigger) => mode.trigger(trigger) : undefined,
      request: (name, request) =>
        void requests
          .answer(name, request)
          .then((answer) => this.line.publishResponse(name, { ...answer, ...this.state })),
      connection: (problem) => this.recorder.recordEvent('broker', { connected: problem === null, problem }),
    };
  }

  private plant(): Plant {
    const { controls } = this;
    return {
      state: () => this.state,
      recipe: () => ('model' in controls.recipe ? controls.recipe : undefined),
      wantedRecipe: () => controls.wantedRecipe,
      isBrokerConnected: () => this.line.isConnected,
      isAlive: () => this.pingedMs === undefined || monotonicMs() - this.pingedMs < STUCK_MS,
      changeRecipe: (name, signature) => controls.changeRecipe(name, signature),
      setTeaching: (teaching, signature) => controls.setTeaching(teaching, signature),
      keepRecent: () => this.recorder.keepRecent(),
      recordEvent: (kind, details) => this.recorder.recordEvent(kind, details),
    };
  }

  private announce(kind: string, details: Record<string, unknown>): void {
    this.recorder.recordEvent(kind, details);
    this.line.publishState(this.state);
  }

  private async prepare(recipe: Recipe): Promise<void> {
    await this.inspection.load(recipe).catch((cause: unknown) => {
      throw new Error(`Cannot use the recipe ${recipe.name}: ${(cause as Error).message}`, { cause });
    });
  }

  private async inspect(frame: Frame, part: Part): Promise<Outcome> {
    await part.recipeLoaded;
    if (this.controls.teaching) return { fault: 'teaching', detail: 'Nothing passes while teaching.' };
    const { recipe } = part;
    return 'problem' in recipe
      ? { fault: 'no_recipe', detail: recipe.problem }
      : this.inspection.inspect(frame, recipe);
  }

  /** The beat goes through the inspection thread, so it stops when that is stuck. */
  private async beat(): Promise<void> {
    this.status.expire();
    if (this.pingedMs !== undefined) return;
    this.pingedMs = monotonicMs();
    await this.inspection.ping();
    this.pingedMs = undefined;
    this.watchdog.feed(this.status.condition);
    this.line.publishHeartbeat({ ...this.identity, counter: ++this.heartbeats });
  }
}
