import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { v4l2Schema } from '../../config/v4l2.js';
import { byNumberedName } from '../../imaging/files/folder.js';
import { captureAddon, type CameraMode } from '../thread.js';

const BY_ID = '/dev/v4l/by-id';

export interface Camera {
  device: string;
  name: string;
  /** Only those that a station can read. */
  modes: CameraMode[];
}

const isReadable = ({ format, width, height }: CameraMode) =>
  v4l2Schema.safeParse({ type: 'v4l2', device: BY_ID, format, width, height }).success;

export function describeCamera(device: string): Camera {
  try {
    const { name, modes } = captureAddon().describeCamera(device);
    if (!modes.some(isReadable)) throw new Error('has no pixel format that Flawline reads');
    return { device, name, modes: modes.filter(isReadable) };
  } catch (cause) {
    throw new Error(`${device} ${(cause as Error).message}`, { cause });
  }
}

/** USB cameras come first, under the names that outlast plugging them in again. */
export function listCameras(): Camera[] {
  const stable = existsSync(BY_ID) ? readdirSync(BY_ID).map((name) => join(BY_ID, name)) : [];
  const targets = stable.map((path) => realpathSync(path));
  const numbered = readdirSync('/dev')
    .filter((name) => /^video\d+$/.test(name))
    .sort(byNumberedName)
    .map((name) => join('/dev', name));
  return [...stable, ...numbered.filter((path) => !targets.includes(path))].flatMap((device) => {
    try {
      return [describeCamera(device)];
    } catch {
      // Most devices are codecs, or a camera's metadata.
      return [];
    }
  });
}
