import type { Config } from '../config/schema.js';
import type { InspectionReason } from '../contract/verdict.js';
import { findCameraFaults } from '../imaging/camera-faults.js';
import { measureExposure } from '../imaging/exposure.js';
import type { Frame } from '../imaging/frame.js';
import { Inspector } from '../inspection/inspector.js';
import type { Model } from '../inspection/model.js';
import { median, quantile } from '../inspection/statistics/summary.js';
import type { CameraSample } from './camera.js';
import { fail, ok, warn, type Finding } from './finding.js';

const TIMED_RUNS = 20;
const percent = (fraction: number) => `${Math.round(100 * fraction)}%`;

const REMEDIES: Record<Exclude<InspectionReason, 'ok'>, string> = {
  defect: 'If the material in view is good, train again with more of it.',
  wrong_material: 'Choose the recipe for this material, or train one.',
  wrong_size: "Set the source to the recipe's size, or train again at this size.",
  corrupt_frame: 'Rows are missing: check the cable, and lower the size or the frame rate.',
  no_colour: 'The recipe needs colour: choose a colour format, or train on grey frames.',
  dark: 'Check the lamp, the aperture and the exposure.',
  blinded: 'Shield the camera from glare, or shorten the exposure.',
  blurred: 'Clean and focus the lens, or shorten the exposure for moving material.',
  too_little_material: 'Put good material in view, where it lay in training.',
  score_not_finite: 'Train the recipe again.',
};

export function checkLight(frames: Frame[]): Finding {
  const { brightness, clipped, advice } = measureExposure(frames[frames.length - 1]);
  const found = `Mean ${percent(brightness)} of white, ${percent(clipped)} clipped.`;
  if (brightness < 0.05) return fail(found, REMEDIES.dark);
  if (clipped > 0.6) return fail(found, REMEDIES.blinded);
  const fault = findCameraFaults(frames).at(0);
  if (fault) return warn(fault.found, fault.remedy);
  return advice ? warn(found, advice) : ok(found);
}

/** Whether the recipe fits what the camera shows now, and whether this machine keeps up with it. */
export function checkInspection(
  model: Model,
  { frames, fps, ageMs }: CameraSample,
  config: Config,
): { fit: Finding; speed?: Finding } {
  using inspector = new Inspector(model, { threads: config.threads });
  const reasons = frames.map((frame) => inspector.inspect(frame).reason).filter((reason) => reason !== 'ok');
  const timesMs = Array.from({ length: TIMED_RUNS }, (_, run) => {
    const startMs = performance.now();
    inspector.inspect(frames[run % frames.length]);
    return performance.now() - startMs;
  });

  const passed = `${frames.length - reasons.length} of ${frames.length} frames pass`;
  const reason = reasons.at(-1);
  const fit = reason
    ? (reason === 'defect' ? warn : fail)(`${passed}: ${reason}.`, REMEDIES[reason])
    : ok(`${passed}.`);
  if (reason === 'wrong_size') return { fit };

  // A triggered station inspects only the frames that it is asked for.
  const load = config.mode !== 'triggered' ? (median(timesMs) * (fps ?? 0)) / 1000 : 0;
  const used = Math.max(load, (ageMs + quantile(timesMs, 0.9)) / config.deadline_ms);
  const found = `${median(timesMs).toFixed(1)} ms a frame and ${ageMs.toFixed(0)} ms until it arrives, which is ${percent(used)} of the time there is.`;
  const remedy = 'Raise "threads" or "deadline_ms", or lower the frame rate or size.';
  return { fit, speed: used > 0.9 ? fail(found, remedy) : used > 0.6 ? warn(found, remedy) : ok(found) };
}
