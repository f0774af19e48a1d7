import { stat } from 'node:fs/promises';
import type { FolderConfig } from '../config/schema.js';
import { atDepth, type Decoded, type Depth } from '../imaging/depth.js';
import { listOwnImages } from '../imaging/files/folder.js';
import { withImage } from '../imaging/files/read.js';
import type { Frame } from '../imaging/frame.js';
import { asValue } from '../platform/errors.js';
import { pathBytes } from '../platform/file-names.js';
import { Playback, type PlaybackListener } from './playback.js';

const RETRY_MS = 500;
/** Decoding costs more than inspecting, so a short loop keeps its pictures. */
const MAX_KEPT_BYTES = 16e6;

/** Plays a folder's images in the order of their names, as a camera would deliver them. */
export class FolderSource extends Playback {
  private readonly kept = new Map<string, { version: string; decoded: Decoded }>();
  private frameBytes = 0;

  constructor(
    private readonly config: FolderConfig,
    private readonly taughtDepth = (): Promise<Depth> => Promise.resolve({}),
  ) {
    super(config.fps);
  }

  protected async play(listener: PlaybackListener): Promise<void> {
    do {
      const paths = await this.waitForImages(listener);
      for (const path of this.kept.keys()) if (!paths.includes(path)) this.kept.delete(path);
      for (const path of paths) {
        const read = await this.read(path, paths.length).catch(asValue);
        const capturedMs = await this.nextFrameTime();
        if (read instanceof Error)
          listener.capture({ capturedMs, fault: 'corrupt_frame', detail: read.message });
        else
          listener.capture({ capturedMs, frame: read.depthIsOpen ? await this.stretched(read) : read.frame });
      }
    } while (this.config.loop);
    listener.ended();
  }

  /** A copy, at the depth of the recipe that will judge it. */
  private async stretched(decoded: Decoded): Promise<Frame> {
    const frame = { ...decoded.frame, pixels: decoded.frame.pixels.slice() };
    return atDepth({ ...decoded, frame }, this.config.bits ?? (await this.taughtDepth()));
  }

  private async read(path: string, files: number): Promise<Decoded> {
    const decode = () => withImage(path, (decoded) => decoded);
    if (!this.config.loop || files * this.frameBytes > MAX_KEPT_BYTES) return decode();
    const { ino, size, ctimeMs } = await stat(pathBytes(path));
    const version = `${ino} ${size} ${ctimeMs}`;
    const kept = this.kept.get(path);
    const decoded = kept?.version === version ? kept.decoded : await decode();
    this.kept.set(path, { version, decoded });
    this.frameBytes = Math.max(this.frameBytes, decoded.frame.pixels.byteLength);
    return decoded;
  }

  private async waitForImages(listener: PlaybackListener): Promise<string[]> {
    for (;;) {
      let problem = `The folder ${this.config.path} holds no images.`;
      try {
        const paths = await listOwnImages(this.config.path, (detail) => listener.skipping?.(detail));
        if (paths.length > 0) return paths;
      } catch (error) {
        problem = (error as Error).message;
      }
      listener.outage('no_camera', problem);
      await this.pause(RETRY_MS);
    }
  }
}
