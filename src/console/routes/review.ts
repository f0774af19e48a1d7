import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { DEFECT_KINDS, VERDICTS } from '../../contract/verdict.js';
import type { Search } from '../../quality/jobs/review.js';
import type { Station } from '../../station/station.js';
import { readActor } from './fields.js';

const partKey = z
  .string()
  .regex(/^\d{1,15}-\d{1,15}$/)
  .transform((text) => text.split('-').map(Number))
  .transform(([boot_id, seq]) => ({ boot_id, seq }));

const searchSchema = z.object({
  show: z.enum([...VERDICTS, 'marked']).default('reject'),
  since: z.coerce.number().optional(),
  until: z.coerce.number().optional(),
  part: z.string().trim().optional(),
  recipe: z.string().optional(),
  kind: z.enum(DEFECT_KINDS).optional(),
  before: partKey.optional(),
});

const markSchema = z.object({ kind: z.enum(['good', 'defect']).nullable() });

export function addReviewRoutes(server: FastifyInstance, { jobs, changes }: Station): void {
  const search = ({ query }: FastifyRequest) => searchSchema.parse(query);
  const part = ({ params }: FastifyRequest) => z.object({ key: partKey }).parse(params).key;

  async function* csvOf(wanted: Search) {
    for (let before = wanted.before; ;) {
      const { csv, next } = await jobs.run('exportParts', { ...wanted, before });
      yield csv;
      if (!next) return;
      before = next;
    }
  }

  server.get('/api/parts', (request) => jobs.run('findParts', search(request)));
  server.get('/api/parts.csv', (request, reply) =>
    reply.type('text/csv; charset=utf-8').send(Readable.from(csvOf(search(request)), { objectMode: false })),
  );
  server.get('/api/parts/:key', (request) => jobs.run('describePart', part(request)));
  server.get('/api/parts/:key/thumbnail', async (request, reply) => {
    const bytes = await jobs.run('thumbnail', part(request));
    return reply.type('image/jpeg').send(bytes);
  });
  server.get('/api/parts/:key/frame.png', async (request, reply) => {
    const bytes = await jobs.run('framePng', part(request));
    return reply.type('image/png').send(bytes);
  });
  server.post('/api/parts/:key/mark', async (request) => {
    await changes.mark(part(request), markSchema.parse(request.body).kind, readActor(request.body));
    return {};
  });
}
