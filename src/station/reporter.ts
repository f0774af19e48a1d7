import type { Config } from '../config/schema.js';
import type { Outputs } from '../contract/ports.js';
import type { Inspection } from '../inspection/result.js';
import { EarlyWarnings } from './early-warnings.js';
import type { SettledPart } from './monitor.js';
import type { PartListener } from './part-queue.js';
import type { Outcome, Part } from './part.js';
import type { Recorder } from './recorder.js';
import type { Standstill } from './standstill.js';
import type { Status } from './status.js';
import { toVerdictRecord } from './verdict.js';

/** Numbers each settled part, and tells the audit log, the outputs, the state and the monitor of it. */
export class Reporter implements PartListener {
  private readonly earlyWarnings = new EarlyWarnings((warning, detail) => {
    // One defect of a web is rejected in many frames.
    if (warning !== 'reject_run' || this.config.mode !== 'web') this.status.warn(warning, detail);
  });
  private readonly seqs = new WeakMap<Part, number>();
  private lastSeq = 0;

  constructor(
    private readonly config: Pick<Config, 'station' | 'mode' | 'deadline_ms'>,
    private readonly recorder: Recorder,
    private readonly outputs: Outputs,
    private readonly status: Status,
    private readonly standstill: Standstill | undefined,
    private readonly onSettled: (part: SettledPart) => void,
  ) {}

  settled(part: Part, outcome: Outcome): void {
    if (this.standstill?.isRepeat(part, outcome)) {
      this.status.lineStopped();
      return;
    }
    const key = { station: this.config.station, boot_id: this.recorder.bootId, seq: ++this.lastSeq };
    this.seqs.set(part, key.seq);
    const record = toVerdictRecord(key, part, outcome);
    const sent = part.paddedId ? { ...record, part_id: part.paddedId } : record;
    this.recorder.record(part, outcome, record, () =>
      this.outputs.publishVerdict(sent, part.expiresMs, part.ticket),
    );
    this.updateStatus(part, outcome);
    this.onSettled({
      record,
      frame: 'frame' in part.content ? part.content.frame : undefined,
      inspection: 'verdict' in outcome ? outcome : undefined,
    });
    if ('verdict' in outcome && 'model' in part.recipe) {
      this.earlyWarnings.observe(part.recipe.model, outcome, record.latency_ms / this.config.deadline_ms);
    }
  }

  late(part: Part, inspection: Inspection): void {
    const seq = this.seqs.get(part);
    if (seq !== undefined) this.recorder.recordLate(seq, inspection);
  }

  private updateStatus(part: Part, outcome: Outcome): void {
    if ('verdict' in outcome) {
      if (outcome.verdict === 'error') this.status.fault(outcome.reason, null);
      else this.status.working();
      return;
    }
    const { fault, detail } = outcome;
    // A line that runs on through a restart triggers before the camera is up. That is no fault to outlast.
    if (fault === 'no_frame' && this.status.wasStartingAt(part.startMs)) return;
    // A stray message says nothing against the station, and the controls show their own states.
    if (fault === 'bad_trigger') this.status.warn(fault, detail);
    else if (!['paused', 'teaching', 'no_recipe', 'sample', 'check_failed'].includes(fault))
      this.status.fault(fault, detail);
  }
}
