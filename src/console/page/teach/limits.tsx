import type { Taught } from '../../api.js';
import { percent } from '../words.js';

const KINDS = { spot: 'Spot, across', crack: 'Crack, long', stain: 'Stain, across' };

/** The smallest painted defects that the new recipe catches. */
export function Limits({ limits }: { limits: Taught['detection_limits'] }) {
  const contrasts = [...new Set(limits.map(({ contrast }) => contrast))];
  return (
    <table class="limits">
      <caption>The smallest defects that it catches nine times in ten</caption>
      <tr>
        <th>Contrast</th>
        {contrasts.map((contrast) => (
          <th>
            {percent(Math.abs(contrast))} {contrast < 0 ? 'darker' : 'lighter'}
          </th>
        ))}
      </tr>
      {Object.entries(KINDS).map(([kind, name]) => (
        <tr>
          <th>{name}</th>
          {limits
            .filter((limit) => limit.kind === kind)
            .map(({ size_px }) => (
              <td>{size_px === null ? 'none' : `${size_px} px`}</td>
            ))}
        </tr>
      ))}
    </table>
  );
}
