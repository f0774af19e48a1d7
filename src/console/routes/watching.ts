import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import type { Registry } from 'prom-client';
import type { LiveFeed } from '../live.js';
import type { Plant } from '../../quality/managed-station.js';

const PAGE_FILES = {
  'index.html': 'text/html',
  'main.js': 'text/javascript',
  'style.css': 'text/css',
  'icon.svg': 'image/svg+xml',
};

export function addWatchingRoutes(
  server: FastifyInstance,
  plant: Plant,
  live: LiveFeed,
  metrics: Registry,
): void {
  for (const [name, type] of Object.entries(PAGE_FILES)) {
    server.get(name === 'index.html' ? '/' : `/${name}`, async (_, reply) => {
      const bytes = await readFile(new URL(`../page/${name}`, import.meta.url));
      return reply.type(`${type}; charset=utf-8`).send(bytes);
    });
  }
  server.get('/api/live', async (_, reply) => reply.type('application/json').send(await live.json()));
  server.get('/metrics', async (_, reply) => reply.type(metrics.contentType).send(await metrics.metrics()));
  server.get('/healthz', (_, reply) => {
    const [{ state, reason }, alive, broker] = [plant.state(), plant.isAlive(), plant.isBrokerConnected()];
    const ok = alive && broker && state !== 'fault' && state !== 'starting';
    return reply.code(ok ? 200 : 503).send({ ok, state, reason, alive, broker });
  });
}
