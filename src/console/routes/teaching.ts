import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { METHOD_OPTIONS, METHODS } from '../../inspection/detectors/table.js';
import { MIN_DELTA_E, MIN_TOLERANCE_PX } from '../../inspection/frame-checks/learn-limits.js';
import type { Station } from '../../station/station.js';
import type { Methods } from '../api.js';
import { readActor } from './fields.js';

/** Teaching always aims at a rate. */
const OPTIONS = METHOD_OPTIONS.filter(({ setsThreshold }) => !setsThreshold);

const px = z.int().min(0).max(65_535);
const frameName = z.string().regex(/^\d+\.png$/);
const kindSchema = z.object({ kind: z.enum(['good', 'dark', 'flat', 'empty']) });
const recordSchema = kindSchema.extend({ count: z.int().min(1) });
const box = z.object({ x: px, y: px, width: px, height: px });
const areaSchema = z.object({ boxes: box.array().max(64) });
const tolerancesSchema = z.object({
  edgePx: z.number().min(MIN_TOLERANCE_PX).optional(),
  sizePx: z.number().min(MIN_TOLERANCE_PX).optional(),
  deltaE: z.number().min(MIN_DELTA_E).optional(),
});
const aimSchema = z.union([
  z.object({ per_hour: z.number().positive() }),
  z.object({ per_1000_m: z.number().positive() }),
  z.object({ rate: z.number().positive() }),
]);
const detectorSchema = z.object({
  method: z.enum(METHODS).optional(),
  methodOptions: z.partialRecord(z.enum(OPTIONS.map(({ key }) => key)), z.string()).optional(),
});

export function addTeachingRoutes(server: FastifyInstance, { teaching, jobs }: Station): void {
  const actions: Record<string, (body: unknown, request: FastifyRequest) => void | Promise<void>> = {
    start: (_, request) => teaching.start(readActor(request)),
    cancel: (_, request) => teaching.end({ ...readActor(request), what: 'Teaching was cancelled.' }),
    area: (body) => teaching.setArea(areaSchema.parse(body).boxes),
    reference: (body) => teaching.setReference(z.object({ box: box.nullable() }).parse(body).box),
    record(body) {
      const { kind, count } = recordSchema.parse(body);
      teaching.record(kind, count);
    },
    stop: () => teaching.stopRecording(),
    'stop-learning': () => teaching.stopLearning(),
    discard: (body) => teaching.discard(kindSchema.parse(body).kind),
    drop: (body) => teaching.drop(z.object({ names: frameName.array() }).parse(body).names),
    train: (body) =>
      teaching.train(aimSchema.parse(body), detectorSchema.parse(body), tolerancesSchema.parse(body)),
  };
  for (const [name, act] of Object.entries(actions)) {
    server.post(`/api/teaching/${name}`, async (request) => {
      await act(request.body, request);
      return {};
    });
  }
  server.get('/api/methods', (): Methods => ({ methods: METHODS, options: OPTIONS }));
  server.get('/api/teaching/frames/:name', async ({ params }, reply) => {
    const path = teaching.framePath(z.object({ name: frameName }).parse(params).name);
    const bytes = await jobs.run('recordedThumbnail', path);
    return reply.type('image/jpeg').send(bytes);
  });
}
