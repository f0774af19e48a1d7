import { EvidencePicker } from '../audit/evidence-picker.js';
import { EvidenceStore } from '../audit/evidence.js';
import { AuditLog } from '../audit/log.js';
import type { KeyedRow, LastRun, Warn } from '../audit/records.js';
import type { Config } from '../config/schema.js';
import type { StationEvent } from '../contract/events.js';
import type { Receipt } from '../contract/ports.js';
import type { VerdictRecord } from '../contract/verdict-fields.js';
import type { Defect } from '../contract/verdict.js';
import type { Inspection } from '../inspection/result.js';
import { monotonicMs } from '../platform/clock.js';
import { CommitGate } from './commit-gate.js';
import type { Outcome, Part } from './part.js';
import type { Status } from './status.js';

/** An expired verdict is not sent anyway, so it is no reason to hurry the disk. */
const EXPIRED_PATIENCE_MS = 1000;
/** With all of them, a flood of rejects would use up the database's quota many times faster than passes do. */
const LOGGED_DEFECTS = 10;

/** The worst, and the worst of each other kind, so that a search by kind misses no part. */
const toBeLogged = (defects: Defect[]) =>
  defects.filter(
    ({ kind }, index) =>
      index < LOGGED_DEFECTS || index === defects.findIndex((other) => other.kind === kind),
  );

type RecorderConfig = Pick<Config, 'station' | 'data_dir' | 'audit' | 'shadow'>;

/** Puts each verdict on record, with its picture and its delivery, and says when it may be published. */
export class Recorder {
  bootId = 0;
  lastRun: LastRun = {};
  private readonly audit: AuditLog;
  private readonly gate: CommitGate;
  private readonly evidence: EvidenceStore;
  private readonly picker: EvidencePicker;
  private readonly deliveries = new Set<Promise<void>>();

  private constructor(config: RecorderConfig, warn: Warn) {
    this.gate = new CommitGate(() => warn('disk_slow', 'Verdicts are sent before they are on record.'));
    this.audit = new AuditLog({
      written: (seq) => this.gate.committed(seq),
      measured: (usage) => this.evidence.adjustTo(usage),
      warn,
    });
    this.evidence = new EvidenceStore(config.data_dir, config.audit, {
      kept: (seq, evidence) => this.audit.amend(seq, { evidence }),
      deleted: (deletion) => this.audit.note('pictures_deleted', deletion),
      warn,
    });
    this.picker = new EvidencePicker(config.audit, this.evidence, config.shadow);
  }

  /** Fails if another station has the data folder, or the log is from a later release. */
  static async open(config: RecorderConfig, status: Pick<Status, 'warn'>): Promise<Recorder> {
    const recorder = new Recorder(config, (warning, detail) => status.warn(warning, detail));
    const { data_dir: dataDir, station, audit } = config;
    recorder.bootId = await recorder.audit.open({ dataDir, station, budgetMb: audit.budget_mb });
    recorder.lastRun = await recorder.audit.lastRun();
    return recorder;
  }

  record(part: Part, outcome: Outcome, record: VerdictRecord, publish: () => Promise<Receipt>): void {
    const { seq } = record;
    const detail = 'fault' in outcome ? outcome.detail : null;
    const defects = 'fault' in outcome ? [] : toBeLogged(outcome.defects);
    const light = 'fault' in outcome ? null : (outcome.measures?.light ?? null);
    const hidden = part.sight?.hidden.length ? part.sight.hidden : null;
    this.audit.append({ ...record, detail, defects, light, hidden }, part.recipe);

    // The disk may use half of the time that is left; the rest is the network's.
    const leftMs = part.expiresMs - monotonicMs();
    const patienceMs = leftMs > 0 ? leftMs / 2 : EXPIRED_PATIENCE_MS;
    const delivered = new Promise<Receipt>((resolve) =>
      this.gate.hold(seq, patienceMs, () => resolve(publish())),
    )
      .then((receipt) => this.audit.amend(seq, receipt))
      .finally(() => this.deliveries.delete(delivered));
    this.deliveries.add(delivered);

    if ('verdict' in outcome && 'frame' in part.content && !part.isRedundant)
      this.picker.offer(record, part.content.frame);
  }

  recordLate(seq: number, { verdict, score }: Inspection): void {
    this.audit.amend(seq, { late_verdict: verdict, late_score: score });
  }

  /** Puts a fault or a change on record, after the verdicts so far. */
  recordEvent(...event: StationEvent): void {
    this.audit.note(...event);
  }

  /** Resolves when the attempt to write it is over. */
  recordRow(record: KeyedRow): Promise<void> {
    return this.audit.keepRow(record);
  }

  /** Resolves when every verdict so far has been handed to the line, or given up. */
  async drain(): Promise<void> {
    await Promise.all(this.deliveries);
  }

  /** Saves the latest passes, which otherwise wait in memory until the line rests. */
  async keepRecent(): Promise<void> {
    this.picker.keepRecent();
    await this.evidence.drain();
    await this.audit.flush();
  }

  async close(): Promise<void> {
    await Promise.all([this.drain(), this.keepRecent()]);
    await this.audit.close();
  }
}
