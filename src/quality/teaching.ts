import { existsSync, rmSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { roomForKeptFrames } from '../audit/budget.js';
import type { Config } from '../config/schema.js';
import type { CameraSetup } from '../contract/camera.js';
import type { Actor } from '../contract/events.js';
import { findCameraFaults } from '../imaging/camera-faults.js';
import { measureExposure, type Exposure } from '../imaging/exposure.js';
import type { Box, Frame, FrameSize } from '../imaging/frame.js';
import { DEFAULT_RATE, MAX_RECORDED_FRAMES } from '../inspection/calibration/threshold.js';
import { DEFAULT_METHOD, DETECTORS, parseMethodOptions } from '../inspection/detectors/table.js';
import { MIN_PATCH_PX } from '../inspection/frame-checks/light.js';
import type { Model } from '../inspection/model.js';
import { monotonicMs } from '../platform/clock.js';
import { Recording } from '../sources/recording.js';
import { DEFAULT_ALARMS_PER_1000_M, viewLengthMm, viewsPer1000M } from '../web/aim.js';
import { JobWorker } from './jobs/job-worker.js';
import type { TeachingOptions } from './jobs/training.js';
import type { ManagedStation } from './managed-station.js';
import { Refusal } from './refusal.js';
import type { ChangeRecord, FrameKind, Teaching } from './types.js';

/** In continuous mode every frame is a part, so 1% would be an alarm every few seconds. 3,000 frames settle this rate. */
const CONTINUOUS_RATE = 0.002;
const MIN_AREA_PX = DETECTORS[DEFAULT_METHOD].minSidePx(parseMethodOptions(DEFAULT_METHOD));
const STALLED_MS = 3000;

interface Session extends Pick<
  Teaching,
  'by' | 'started_at' | 'area' | 'reference' | 'frames' | 'training' | 'taught' | 'problem'
> {
  recording?: { kind: FrameKind; writer: Recording; fedMs: number };
  /** Dropped frames leave holes, so the count of frames cannot number the next one. */
  lastNumber: number;
  /** Of the last training. */
  options?: TeachingOptions;
  model?: Model;
  /** As it was when the frames were recorded. */
  camera?: CameraSetup;
}

function describeAim(frame: Frame): Exposure {
  const exposure = measureExposure(frame);
  const fault = findCameraFaults([frame]).at(0);
  return fault ? { ...exposure, advice: `${fault.found} ${fault.remedy}` } : exposure;
}

/** Teaching, from aiming the camera to a model. Its state is here, so any page can take it up. */
export class TeachingSession {
  /** How the last teaching ended. */
  ending: ChangeRecord | null = null;
  /** Rises with each training. */
  version = 0;
  private session: Session | undefined;
  /** Its own, so that a cancel can end it. */
  private readonly jobs: JobWorker;
  private readonly folder: string;
  private readonly mode: Config['mode'];
  private readonly web: Config['web'];
  private frameSize: FrameSize | undefined;
  private readonly roomBytes: () => number;

  constructor(
    { data_dir: dataDir, mode, web, audit }: Pick<Config, 'data_dir' | 'mode' | 'web' | 'audit'>,
    private readonly station: ManagedStation,
  ) {
    this.mode = mode;
    this.web = web;
    this.roomBytes = () => roomForKeptFrames(dataDir, audit.budget_mb);
    this.folder = join(dataDir, 'teaching');
    this.jobs = new JobWorker(dataDir, (stage, done, total) => {
      if (this.session?.training) this.session.training = { stage, done, total };
    });
  }

  get goodFolder(): string {
    return join(this.folder, 'good');
  }

  get model(): Model | undefined {
    const { model, camera } = this.session ?? {};
    return model && { ...model, camera };
  }

  /** Why the model is not fit to use, if it is not. */
  get objection(): string | undefined {
    const taught = this.session?.taught;
    return taught && !taught.fit_to_use ? taught.answer : undefined;
  }

  /** The length of web that a frame shows. */
  private get viewMm(): number {
    return this.web && this.frameSize ? viewLengthMm(this.frameSize, this.web) : NaN;
  }

  private get defaultRate(): number {
    if (this.web) return DEFAULT_ALARMS_PER_1000_M / viewsPer1000M(this.viewMm);
    return this.mode === 'continuous' ? CONTINUOUS_RATE : DEFAULT_RATE;
  }

  describe(frame: Frame | undefined): Teaching | null {
    if (!this.session) return null;
    const { by, started_at, area, reference, frames, recording, training, taught, problem } = this.session;
    return {
      ...{ by, started_at, area, reference, frames, training, taught, problem },
      version: this.version,
      default_rate: this.defaultRate,
      parts_per_hour: this.station.partsPerHour(),
      views_per_1000_m: this.web ? viewsPer1000M(this.viewMm) : null,
      exposure: frame ? describeAim(frame) : null,
      recording: recording
        ? {
            kind: recording.kind,
            done: recording.writer.done,
            total: recording.writer.total,
            is_stalled: monotonicMs() - recording.fedMs > STALLED_MS,
          }
        : null,
    };
  }

  framePath(name: string): string {
    return join(this.goodFolder, name);
  }

  async start(actor: Actor): Promise<void> {
    if (this.station.isBusy()) throw new Refusal('Somebody is teaching or checking samples already.');
    const frames = { good: 0, dark: 0, flat: 0, empty: 0 };
    this.ending = null;
    this.session = {
      by: actor.by,
      started_at: Date.now(),
      area: [],
      reference: null,
      frames,
      training: null,
      taught: null,
      problem: null,
      lastNumber: 0,
    };
    this.station.setTeaching(true, { ...actor, what: 'Teaching began.' });
    await this.clear();
    await mkdir(this.folder, { recursive: true });
  }

  /** A folder that is there at the start belongs to a teaching that never ended. */
  async recover(): Promise<void> {
    if (!existsSync(this.folder)) return;
    this.announceEnd({
      by: 'station',
      why: null,
      what: 'A restart ended the teaching, and its frames were discarded.',
    });
    await this.clear();
  }

  async end(actor: Required<Actor>): Promise<void> {
    const { recording } = this.current();
    recording?.writer.stop();
    this.jobs.close();
    this.session = undefined;
    this.announceEnd(actor);
    await recording?.writer.ended.catch(() => undefined);
    await this.clear();
  }

  /** The station is stopping. The next start clears up. */
  abandon(): void {
    this.stopRecording();
    this.jobs.close();
  }

  setArea(area: Box[]): void {
    this.checkBoxes(area, MIN_AREA_PX);
    this.amend().area = area;
  }

  setReference(patch: Box | null): void {
    this.checkBoxes(patch ? [patch] : [], MIN_PATCH_PX);
    this.amend().reference = patch;
  }

  private checkBoxes(area: Box[], minPx: number): void {
    const small = area.find(({ width, height }) => Math.min(width, height) < minPx);
    if (small)
      throw new Refusal(
        `A rectangle needs at least ${minPx} pixels each way, and this one has ${small.width}x${small.height}.`,
      );
    const { width = Infinity, height = Infinity } = this.frameSize ?? {};
    if (area.some((box) => box.x + box.width > width || box.y + box.height > height))
      throw new Refusal(`A rectangle must lie inside the picture of ${width}x${height}.`);
  }

  record(kind: FrameKind, count: number): void {
    if (this.current().frames[kind] + count > MAX_RECORDED_FRAMES)
      throw new Refusal(`At most ${MAX_RECORDED_FRAMES} frames are recorded.`);
    const session = this.amend();
    const writer = new Recording(join(this.folder, kind), count, session.lastNumber + 1, this.roomBytes());
    session.recording = { kind, writer, fedMs: monotonicMs() };
    void writer.ended
      .then(() =>
        kind === 'good' || kind === 'empty' || writer.done === 0
          ? undefined
          : this.checkReferences(session, kind, writer),
      )
      .catch((error: unknown) => (session.problem = (error as Error).message))
      .then(() => {
        if (kind === 'good') session.camera = this.station.cameraSetup();
        session.frames[kind] += writer.done;
        session.lastNumber += writer.done;
        session.recording = undefined;
      });
  }

  /** Says whether the frame is recorded. */
  offer(frame: Frame, as: { good: boolean; references: boolean }): boolean {
    this.frameSize = { width: frame.width, height: frame.height };
    const recording = this.session?.recording;
    if (!recording || !as[recording.kind === 'good' ? 'good' : 'references']) return false;
    recording.fedMs = monotonicMs();
    return recording.writer.offer(frame);
  }

  stopRecording(): void {
    this.session?.recording?.writer.stop();
  }

  /** The frames stay, so that they can be learnt again. */
  stopLearning(): void {
    const session = this.current();
    if (!session.training) return;
    session.training = null;
    this.version++;
    this.jobs.close();
  }

  async discard(kind: FrameKind): Promise<void> {
    this.amend().frames[kind] = 0;
    await rm(join(this.folder, kind), { recursive: true, force: true });
  }

  /** Takes good frames out, and trains again. Asking twice does no harm. */
  drop(names: string[]): void {
    const paths = [...new Set(names)].map((name) => this.framePath(name)).filter((path) => existsSync(path));
    if (paths.length === 0) return;
    const session = this.amend();
    // At once, so that no second request comes in between.
    for (const path of paths) rmSync(path);
    session.frames.good -= paths.length;
    if (session.options) this.startTraining(session.options);
  }

  /** The aim is false rejects an hour, false alarms in 1,000 m of a web, or a rate. */
  train(
    aim: { per_hour: number } | { per_1000_m: number } | { rate: number },
    detector: TeachingOptions['detector'],
    tolerances: TeachingOptions['tolerances'],
  ): void {
    const partsPerHour = this.station.partsPerHour();
    const rate =
      'rate' in aim
        ? aim.rate
        : 'per_hour' in aim
          ? aim.per_hour / partsPerHour
          : aim.per_1000_m / viewsPer1000M(this.viewMm);
    if (Number.isNaN(rate)) throw new Refusal('An aim in 1,000 m needs a station in web mode.');
    if (rate > 0.5) throw new Refusal('That aim would reject most good parts.');
    // A mistake must not cost what has been learnt.
    try {
      parseMethodOptions(detector.method ?? DEFAULT_METHOD, detector.methodOptions);
    } catch (error) {
      throw new Refusal((error as Error).message);
    }
    this.startTraining({ rate, partsPerHour, detector, tolerances, mmPerPx: this.web?.mm_per_px });
  }

  private announceEnd(actor: Required<Actor>): void {
    this.ending = { ...actor, at: Date.now() };
    this.station.setTeaching(false, actor);
  }

  /** Said at once, while the lens cap or the sheet is still at hand. */
  private async checkReferences(session: Session, kind: 'dark' | 'flat', writer: Recording): Promise<void> {
    const folder = join(this.folder, kind);
    await this.jobs.run('checkReferences', folder, kind).catch(async (error: unknown) => {
      session.frames[kind] = writer.done = 0;
      await rm(folder, { recursive: true, force: true });
      throw error;
    });
  }

  private startTraining(options: TeachingOptions): void {
    const session = this.amend();
    const version = ++this.version;
    session.options = options;
    session.training = { stage: 'Reading', done: 0, total: session.frames.good };
    // A training that was stopped leaves no trace.
    const end = (result: object) => {
      if (version === this.version) Object.assign(session, result, { training: null });
    };
    void this.jobs
      .run(
        'learnMaterial',
        { folder: this.folder, frames: session.frames, area: session.area, reference: session.reference },
        options,
      )
      .then(end, (error: unknown) => end({ problem: (error as Error).message }));
  }

  private current(): Session {
    if (!this.session) throw new Refusal('Nobody is teaching.');
    return this.session;
  }

  /** Whatever changes the training set outdates what was learnt from it. */
  private amend(): Session {
    const session = this.current();
    if (session.recording ?? session.training)
      throw new Refusal('Wait until recording or learning has ended.');
    return Object.assign(session, { model: undefined, taught: null, problem: null });
  }

  private clear(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }
}
