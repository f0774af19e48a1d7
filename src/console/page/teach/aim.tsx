import { useRef } from 'preact/hooks';
import type { Exposure } from '../../../imaging/exposure.js';
import { Facts } from '../widgets/facts.js';
import { Field } from '../widgets/forms.js';
import { percent } from '../words.js';

export function Aim({ exposure }: { exposure: Exposure | null }) {
  const best = useRef(0);
  if (!exposure) return <p class="notice warning">The camera gives no picture.</p>;
  const { brightness, clipped, sharpness, histogram, advice } = exposure;
  best.current = Math.max(best.current, sharpness);
  const ratio = sharpness / best.current || 0;
  const tallest = Math.max(...histogram);
  return (
    <>
      <p>
        Put good material in view. Turn the focus through its range, then back to where the bar is longest.
      </p>
      <Field label={`Sharpness: ${percent(ratio)} of the best so far`}>
        <progress value={ratio} />
      </Field>
      <Field label="Grey levels, black to white">
        <svg class="histogram" viewBox={`0 0 ${histogram.length} 1`} preserveAspectRatio="none">
          {histogram.map((count, bin) => (
            <rect x={bin} y={1 - count / tallest} width={0.85} height={count / tallest} />
          ))}
        </svg>
      </Field>
      <Facts of={{ Brightness: percent(brightness), Clipped: percent(clipped, 1) }} />
      <p class={`notice ${advice ? 'warning' : ''}`}>{advice ?? 'The exposure is good.'}</p>
    </>
  );
}
