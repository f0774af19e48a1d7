import { stat } from 'node:fs/promises';
import type { FolderConfig } from '../config/schema.js';
import { listImages } from '../imaging/files/folder.js';
import { readImage } from '../imaging/files/read.js';
import type { Frame } from '../imaging/frame.js';
import { Playback, type PlaybackListener } from './playback.js';

const RETRY_MS = 500;
/** Decoding costs more than inspecting, so a short loop keeps its pictures. */
const MAX_KEPT_BYTES = 16e6;

/** Plays a folder's images in the order of their names, as a camera would deliver them. */
export class FolderSource extends Playback {
  private readonly kept = new Map<string, { version: string; frame: Frame }>();
  private frameBytes = 0;

  constructor(private readonly config: FolderConfig) {
    super(config.fps);
  }

  protected async play(listener: PlaybackListener): Promise<void> {
    do {
      const paths = await this.waitForImages(listener);
      for (const path of this.kept.keys()) if (!paths.includes(path)) this.kept.delete(path);
      for (const path of paths) {
        const content = await this.read(path, paths.length).then(
          (frame) => ({ frame }),
          (error: unknown) => ({ fault: 'corrupt_frame' as const, detail: (error as Error).message }),
        );
        listener.capture({ ...content, capturedMs: await this.nextFrameTime() });
      }
    } while (this.config.loop);
    listener.ended();
  }

  private async read(path: string, files: number): Promise<Frame> {
    if (!this.config.loop || files * this.frameBytes > MAX_KEPT_BYTES)
      return readImage(path, this.config.bits);
    const { ino, size, ctimeMs } = await stat(path);
    const version = `${ino} ${size} ${ctimeMs}`;
    const kept = this.kept.get(path);
    const frame = kept?.version === version ? kept.frame : await readImage(path, this.config.bits);
    this.kept.set(path, { version, frame });
    this.frameBytes = Math.max(this.frameBytes, frame.pixels.byteLength);
    return frame;
  }

  private async waitForImages(listener: PlaybackListener): Promise<string[]> {
    for (;;) {
      let problem = `The folder ${this.config.path} holds no images.`;
      try {
        const paths = await listImages(this.config.path);
        if (paths.length > 0) return paths;
      } catch (error) {
        problem = (error as Error).message;
      }
      listener.outage('no_camera', problem);
      await this.pause(RETRY_MS);
    }
  }
}
