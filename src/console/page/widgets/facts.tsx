import type { ComponentChildren } from 'preact';
import type { Verdict } from '../../../contract/verdict.js';
import { inWords } from '../words.js';

export const SIGNS: Record<Verdict, string> = { pass: '✓', reject: '✕', error: '!' };

export function VerdictTag({ verdict }: { verdict: Verdict }) {
  return (
    <span class={`tag ${verdict}`}>
      {SIGNS[verdict]} {inWords(verdict)}
    </span>
  );
}

/** A list of names and values. One with no value is left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          value != null && (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
