import type { VerdictRecord } from '../contract/verdict-fields.js';
import { monotonicMs } from '../platform/clock.js';
import type { Outcome, Part } from './part.js';

type VerdictKey = Pick<VerdictRecord, 'station' | 'boot_id' | 'seq'>;

export function toVerdictRecord(key: VerdictKey, part: Part, outcome: Outcome): VerdictRecord {
  const inspection = 'fault' in outcome ? undefined : outcome;
  const verdict = inspection?.verdict ?? 'error';
  const worst = inspection?.defects.at(0);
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
    defect_kind: worst?.kind ?? null,
    defect_x: worst?.x ?? null,
    defect_y: worst?.y ?? null,
    defect_width: worst?.width ?? null,
    defect_height: worst?.height ?? null,
    recipe: part.recipe.name,
    recipe_hash: part.recipe.hash,
    captured_at: startedAt + Math.round(part.capturedMs - part.startMs),
    expires_at: startedAt + Math.round(part.expiresMs - part.startMs),
    latency_ms: Math.round(latencyMs * 100) / 100,
  };
}
