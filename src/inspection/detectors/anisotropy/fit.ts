import type { Channel, Density } from '../../plan.js';
import { resample } from '../../statistics/centres.js';
import { fitGaussian, logVolume, whiten } from '../../statistics/gaussian.js';
import type { ChannelLearner } from '../../layers/design.js';

export const WINDOW_PX = 16;
const ORIENTATIONS = 4;
/** Where each frequency band ends, in cycles a window: about an octave each. */
const BAND_ENDS = [1.5, 2.5, 4.5, 8.5];
const BANDS = BAND_ENDS.length;
const PARZEN_WINDOWS = 128;

function fourierOperator(): Channel['operator'] {
  const half = WINDOW_PX / 2;
  const sectors = Array.from({ length: WINDOW_PX * (half + 1) }, (_, index) => {
    const [u, row] = [index % (half + 1), Math.floor(index / (half + 1))];
    const v = row > half ? row - WINDOW_PX : row;
    const band = BAND_ENDS.findIndex((end) => Math.hypot(u, v) < end);
    // In the first and last columns, the lower half repeats the upper.
    if (index === 0 || band < 0 || (u % half === 0 && v < 0)) return -1;
    const orientation =
      (Math.round((Math.atan2(v, u) * ORIENTATIONS) / Math.PI) + ORIENTATIONS) % ORIENTATIONS;
    return orientation * BANDS + band;
  });
  return { kind: 'fourier', sectors };
}

function fitDensity(features: Float32Array, orientation: number, parzen: boolean): Density {
  const points = features.filter((_, i) => Math.floor(i / BANDS) % ORIENTATIONS === orientation);
  const gaussian = fitGaussian(points, BANDS);
  if (!parzen) return { ...gaussian, offset: logVolume(gaussian) };
  // Silverman's rule for the windows' width.
  const width = (4 / (BANDS + 2) / PARZEN_WINDOWS) ** (1 / (BANDS + 4));
  const kernel = { ...gaussian, whitening: gaussian.whitening.map((weight) => weight / width) };
  return {
    ...kernel,
    parzen,
    centres: [...whiten(resample(points, BANDS, PARZEN_WINDOWS), kernel)],
    offset: logVolume(kernel),
  };
}

export function fourierLearner(stepPx: number, parzen: boolean): ChannelLearner {
  const channel: Channel = { operator: fourierOperator(), level: 0, windowPx: WINDOW_PX, stepPx };
  const fitClass = (features: Float32Array) =>
    Array.from({ length: ORIENTATIONS }, (_, j) => fitDensity(features, j, parzen));
  return {
    channel,
    fit: ({ byClass }) => ({ ...channel, projection: { kind: 'logRatio', classes: byClass.map(fitClass) } }),
  };
}
