import { AUDIT_WARNINGS } from '../audit/records.js';
import { monotonicMs } from '../platform/clock.js';
import type { Live } from './api.js';
import type { Monitor } from '../station/monitor.js';
import { encodePicture } from '../imaging/files/preview.js';
import type { Plant } from '../quality/managed-station.js';
import type { TeachingSession } from '../quality/teaching.js';

const FRESH_MS = 200;
const PHOTO_PX = 1280;
const STUCK = { state: 'fault', reason: 'stuck', detail: 'The inspection does not answer.' } as const;

/** Describes the station for the pages. However many ask, it does so five times a second at most. */
export class LiveFeed {
  private last: { atMs: number; json: Promise<Buffer> } | undefined;

  constructor(
    private readonly mode: Live['mode'],
    private readonly plant: Plant,
    private readonly monitor: Monitor,
    private readonly teaching: TeachingSession,
  ) {}

  json(): Promise<Buffer> {
    if (!this.last || monotonicMs() - this.last.atMs >= FRESH_MS)
      this.last = {
        atMs: monotonicMs(),
        json: this.describe().then((live) => Buffer.from(JSON.stringify(live))),
      };
    return this.last.json;
  }

  /** After a change, its page must not be shown the time before it. */
  forget(): void {
    this.last = undefined;
  }

  private async describe(): Promise<Live> {
    const { mode, plant, monitor } = this;
    const { station, state, reason, detail, warnings, lot } = {
      ...plant.state(),
      ...(!plant.isAlive() && STUCK),
    };
    const [recipe, part] = [plant.recipe(), state === 'ready' ? monitor.shown : undefined];
    const frame = part ? part.frame : monitor.frame;
    return {
      ...{ station, mode, state, reason, detail, warnings, lot },
      ...monitor.figures,
      recipe: recipe ? { name: recipe.name, hash: recipe.hash } : null,
      health: {
        camera: monitor.cameraFault,
        broker: plant.isBrokerConnected() ? null : 'not_connected',
        disk: AUDIT_WARNINGS.find((warning) => warnings.includes(warning)) ?? null,
      },
      part: part ? { ...part.record, age_ms: monotonicMs() - part.atMs } : null,
      teaching: this.teaching.describe(monitor.frame),
      picture: frame ? await encodePicture(frame, PHOTO_PX, part?.inspection) : null,
    };
  }
}
