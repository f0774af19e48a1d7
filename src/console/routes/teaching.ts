import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { RateMeter } from '../../platform/rate-meter.js';
import { Refusal } from '../../quality/refusal.js';
import type { TeachingSession } from '../../quality/teaching.js';
import type { Workshop } from '../../quality/jobs/job-worker.js';
import { readSignature } from './fields.js';

const px = z.int().min(0).max(65_535);
const frameName = z.string().regex(/^\d+\.png$/);
const kindSchema = z.object({ kind: z.enum(['good', 'dark', 'flat']) });
const recordSchema = kindSchema.extend({ count: z.int().min(1) });
const areaSchema = z.object({ boxes: z.object({ x: px, y: px, width: px, height: px }).array().max(64) });
const aimSchema = z.union([
  z.object({ per_hour: z.number().positive() }),
  z.object({ rate: z.number().positive() }),
]);

export function addTeachingRoutes(
  server: FastifyInstance,
  teaching: TeachingSession,
  parts: RateMeter,
  workshop: Workshop,
): void {
  const actions: Record<string, (body: unknown) => void | Promise<void>> = {
    start: (body) => teaching.start(readSignature(body)),
    cancel: () => teaching.end('Teaching was cancelled.'),
    area: (body) => teaching.setArea(areaSchema.parse(body).boxes),
    record(body) {
      const { kind, count } = recordSchema.parse(body);
      teaching.record(kind, count);
    },
    stop: () => teaching.stopRecording(),
    discard: (body) => teaching.discard(kindSchema.parse(body).kind),
    drop: (body) => teaching.drop(z.object({ names: frameName.array() }).parse(body).names),
    train(body) {
      const [aim, partsPerHour] = [aimSchema.parse(body), 3600 * parts.lastPerSecond];
      const rate = 'rate' in aim ? aim.rate : aim.per_hour / partsPerHour;
      if (rate > 0.5) throw new Refusal('That aim would reject most good parts.', 400);
      teaching.train({ rate, partsPerHour });
    },
  };
  for (const [name, act] of Object.entries(actions)) {
    server.post(`/api/teaching/${name}`, async ({ body }) => {
      await act(body);
      return {};
    });
  }
  server.get('/api/teaching/frames/:name', async ({ params }, reply) => {
    const path = teaching.framePath(z.object({ name: frameName }).parse(params).name);
    const bytes = await workshop.run('recordedThumbnail', { path });
    return reply.type('image/jpeg').send(bytes);
  });
}
