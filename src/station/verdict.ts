import { defectFields, materialFields, type VerdictRecord } from '../contract/verdict-fields.js';
import { monotonicMs } from '../platform/clock.js';
import type { Outcome, Part } from './part.js';

type VerdictKey = Pick<VerdictRecord, 'station' | 'boot_id' | 'seq'>;

export function toVerdictRecord(key: VerdictKey, part: Part, outcome: Outcome): VerdictRecord {
  const inspection = 'fault' in outcome ? undefined : outcome;
  const verdict = inspection?.verdict ?? 'error';
  const latencyMs = monotonicMs() - part.startMs;
  const startedAt = Math.round(Date.now() - latencyMs);
  return {
    ...key,
    part_id: part.id ?? `${key.boot_id}-${key.seq}`,
    lot: part.lot,
    verdict,
    ok: verdict === 'pass',
    reason: 'fault' in outcome ? outcome.fault : outcome.reason,
    score: inspection?.score ?? null,
    threshold: inspection?.threshold ?? null,
    defect_count: inspection?.defectCount ?? 0,
    ...defectFields(inspection?.defects.at(0)),
    ...materialFields(inspection?.measures),
    recipe: part.recipe.name,
    recipe_hash: part.recipe.hash,
    captured_at: startedAt + Math.round(part.capturedMs - part.startMs),
    expires_at: startedAt + Math.round(part.expiresMs - part.startMs),
    latency_ms: Math.round(latencyMs * 100) / 100,
  };
}
