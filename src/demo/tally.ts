import type { GateDecision } from './plc.js';
import type { SimulatedPart } from './simulated-line.js';

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

function brief(value?: number | null): string {
  return typeof value === 'number' ? compact.format(value) : '-';
}

/** Holds what the gate did against what the parts really were. */
export class Tally {
  private readonly good = { count: 0, ejected: 0 };
  private readonly defective = { count: 0, ejected: 0 };
  private unjudged = 0;

  get parts(): number {
    return this.good.count + this.defective.count;
  }

  add(part: SimulatedPart, { ejected, verdict }: GateDecision): void {
    const group = part.defect ? this.defective : this.good;
    group.count++;
    if (ejected) group.ejected++;
    if (!verdict || verdict.verdict === 'error') this.unjudged++;
  }

  summary(): string {
    const { good, defective } = this;
    return [
      `${this.parts} parts, against the known truth:`,
      `  defective  ${defective.count}: ${defective.ejected} ejected, ${defective.count - defective.ejected} missed`,
      `  good       ${good.count}: ${good.count - good.ejected} passed, ${good.ejected} ejected`,
      `  ejected for an error or a late verdict: ${this.unjudged}`,
    ].join('\n');
  }
}

export function describeDecision(
  { material, defect }: SimulatedPart,
  { partId, ejected, verdict }: GateDecision,
): string {
  let finding = verdict?.reason ?? 'no verdict in time';
  if (verdict?.ok) finding = '';
  else if (verdict?.defect_kind)
    finding = `${verdict.defect_kind} at ${String(verdict.defect_x)},${String(verdict.defect_y)}`;

  let truth = ejected ? 'truth: good, a false reject' : '';
  if (defect) truth = `truth: ${defect.kind} at ${defect.box.x},${defect.box.y}${ejected ? '' : ', MISSED'}`;

  const score = `score ${brief(verdict?.score).padStart(4)} / ${brief(verdict?.threshold)}`;
  const latency = `${verdict?.latency_ms.toFixed(1) ?? '-'} ms`.padStart(8);
  const columns = [
    partId,
    material.padEnd(7),
    ejected ? 'EJECT' : 'pass ',
    score.padEnd(16),
    latency,
    finding.padEnd(17),
    truth,
  ];
  return columns.join('  ').trimEnd();
}
