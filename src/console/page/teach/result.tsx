import { useState } from 'preact/hooks';
import type { Taught } from '../../api.js';
import { counted, inWords, percent } from '../words.js';

function Filter({ taps }: { taps: number[] }) {
  const strongest = Math.max(...taps.map(Math.abs));
  return (
    <svg viewBox="0 0 3 3">
      {taps.map((tap, i) => (
        <rect
          x={i % 3}
          y={Math.floor(i / 3)}
          width={1}
          height={1}
          fill={`hsl(0 0% ${percent(0.5 + (0.45 * tap) / strongest)})`}
        />
      ))}
    </svg>
  );
}

/** What is inspected, the frames that look least like the rest, and the filters that were learnt. */
export function Result({
  taught,
  busy,
  onDrop,
}: {
  taught: Taught;
  busy: boolean;
  onDrop: (frames: string[]) => void;
}) {
  const [chosen, setChosen] = useState<string[]>([]);
  const toggle = (name: string) =>
    setChosen(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
  return (
    <>
      <h2>What is inspected</h2>
      <div class="row">
        <img
          class="area-picture"
          src={taught.area_picture}
          alt="A good frame, blue where it is not inspected"
        />
      </div>
      <p>{taught.area.join(' ')}</p>
      <div class="row spread">
        <h2>The least usual frames, with their share of the threshold</h2>
        <button disabled={busy || chosen.length === 0} onClick={() => onDrop(chosen)}>
          {chosen.length > 0
            ? `Drop ${counted(chosen.length, 'frame')} and learn again`
            : 'Choose any that show a defect'}
        </button>
      </div>
      <div class="gallery small">
        {taught.unusual.map(({ name, suspicion, ratio }) => (
          <button
            class="tile"
            disabled={suspicion !== null}
            aria-pressed={chosen.includes(name)}
            onClick={() => toggle(name)}
          >
            <img src={`api/teaching/frames/${name}`} alt={`Frame ${name}`} />
            {suspicion ? (
              <strong>Left out: {inWords(suspicion).toLowerCase()}</strong>
            ) : (
              <span>{chosen.includes(name) ? '✕ To be dropped' : `${name}: ${percent(ratio ?? 0)}`}</span>
            )}
          </button>
        ))}
      </div>
      {taught.filters.length > 0 && <h2>Learnt filters, from fine to coarse</h2>}
      <div class="banks">
        {taught.filters.map((bank) => (
          <div>
            {bank.map((taps) => (
              <Filter taps={taps} />
            ))}
          </div>
        ))}
      </div>
    </>
  );
}
