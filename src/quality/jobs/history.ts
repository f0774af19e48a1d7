import type { AuditEvent } from '../../audit/records.js';
import type { ChangeRecord } from '../types.js';
import type { Archive } from './archive.js';

const LISTED = 30;

/** Any event that has an actor. A request from the line has no sentence of its own. */
function toChange({ at, kind, details }: AuditEvent): ChangeRecord | undefined {
  const { by, why, what, error, [kind]: value } = details as Partial<Record<string, string | null>>;
  const request = `Request: ${kind} ${value ?? ''}`;
  return by
    ? { at, by, why: why ?? '', what: `${what ?? request}${error ? ` It failed: ${error}` : ''}` }
    : undefined;
}

export function listChanges({ log }: Archive): ChangeRecord[] {
  const changes: ChangeRecord[] = [];
  for (const event of log.events()) {
    const change = toChange(event);
    if (change && changes.unshift(change) > LISTED) changes.pop();
  }
  return changes;
}
