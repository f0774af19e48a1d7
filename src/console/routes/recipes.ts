import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Station } from '../../station/station.js';
import { readActor, recipeName } from './fields.js';

const changeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('taught'), name: recipeName }),
  z.object({ kind: z.literal('stored'), name: z.string(), version: z.int().min(1).optional() }),
  z.object({ kind: z.literal('sensitivity'), factor: z.number().min(0.5).max(1.5) }),
  z.object({ kind: z.literal('learn') }),
  z.object({ kind: z.literal('defects') }),
  z.object({ kind: z.literal('back') }),
]);

const activationSchema = z.object({ id: z.string(), override: z.boolean().default(false) });

export function addRecipeRoutes(server: FastifyInstance, { changes }: Station): void {
  server.get('/api/recipes', () => changes.list());
  server.post('/api/propose', ({ body }) => changes.propose(changeSchema.parse(body)));
  server.post('/api/activate', async ({ body }) => {
    const { id, override } = activationSchema.parse(body);
    await changes.activate(id, override, readActor(body));
    return {};
  });
}
