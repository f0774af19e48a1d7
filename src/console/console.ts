import { isIPv6, type AddressInfo } from 'node:net';
import { fastify, type FastifyError, type FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { ConsoleConfig } from '../config/console.js';
import type { Config } from '../config/schema.js';
import { readPassword, readSecret } from '../config/secrets.js';
import type { Capture } from '../sources/source.js';
import type { FrameKind } from './api.js';
import { Changes } from '../quality/recipe-changes.js';
import { guard } from './guard.js';
import { LiveFeed } from './live.js';
import { Metrics } from './metrics.js';
import { Monitor, type SettledPart } from '../station/monitor.js';
import type { Plant } from '../quality/managed-station.js';
import { addRecipeRoutes } from './routes/recipes.js';
import { addReviewRoutes } from './routes/review.js';
import { addTeachingRoutes } from './routes/teaching.js';
import { addWatchingRoutes } from './routes/watching.js';
import { TeachingSession } from '../quality/teaching.js';
import { Workshop } from '../quality/jobs/job-worker.js';

const RETRY_MS = 5000;
const MAX_BODY_BYTES = 65_536;
const MAX_CONNECTIONS = 200;
const QUIET_CONNECTION_MS = 300_000;

async function createServer(config: ConsoleConfig): Promise<FastifyInstance> {
  const https = config.tls && {
    cert: await readSecret('console.tls.cert_file', config.tls.cert_file),
    key: await readSecret('console.tls.key_file', config.tls.key_file),
  };
  const server = fastify({
    https: https ?? null,
    bodyLimit: MAX_BODY_BYTES,
    connectionTimeout: QUIET_CONNECTION_MS,
    requestTimeout: 30_000,
    forceCloseConnections: true,
  });
  server.server.maxConnections = MAX_CONNECTIONS;
  // Any site's form can send plain text; only the console's own page can send JSON.
  server.removeContentTypeParser('text/plain');
  server.setErrorHandler<FastifyError | z.ZodError>((error, _, reply) =>
    error instanceof z.ZodError
      ? reply.code(400).send({ message: `${error.issues[0].path.join('.')}: ${error.issues[0].message}` })
      : reply.code(error.statusCode ?? 422).send({ message: error.message }),
  );
  await guard(server, [config.host, ...config.hostnames], await readPassword('console', config));
  return server;
}

/** The operator's page and its API. The station tells it of each frame and part. */
export class Console {
  /** Set while it listens. */
  url: string | undefined;
  private retry: NodeJS.Timeout | undefined;
  private readonly monitor = new Monitor();
  private readonly workshop = new Workshop();
  private readonly teaching: TeachingSession;
  private readonly metrics: Metrics;

  private constructor(
    private readonly server: FastifyInstance,
    private readonly config: Config,
    plant: Plant,
  ) {
    const { monitor, workshop } = this;
    const teaching = (this.teaching = new TeachingSession(config.data_dir, plant));
    this.metrics = new Metrics(config.station, plant);
    const changes = new Changes(config, plant, teaching, workshop);
    const live = new LiveFeed(config.mode, plant, monitor, teaching);
    server.addHook('onResponse', ({ method }, reply, done) => {
      if (method === 'POST' && reply.statusCode === 200) live.forget();
      done();
    });
    addWatchingRoutes(server, plant, live, this.metrics.registry);
    addTeachingRoutes(server, teaching, this.isTriggered ? monitor.parts : monitor.frames, workshop);
    addReviewRoutes(server, config.data_dir, workshop, changes);
    addRecipeRoutes(server, changes);
  }

  private get isTriggered(): boolean {
    return this.config.mode === 'triggered';
  }

  /** Fails if a secret is unusable. It does not listen yet. */
  static async create(config: Config, plant: Plant): Promise<Console> {
    return new Console(await createServer(config.console), config, plant);
  }

  /** A port that is taken, or an address that is not up yet, must not stop the line: it is waited for. */
  async listen(log: Logger): Promise<void> {
    const { host, port, tls } = this.config.console;
    try {
      await this.server.listen({ host, port });
    } catch (error) {
      if (!this.retry) log.warn(`Waiting for the console's address: ${(error as Error).message}`);
      this.retry = setTimeout(() => void this.listen(log), RETRY_MS).unref();
      return;
    }
    const granted = (this.server.server.address() as AddressInfo).port;
    this.url = `http${tls ? 's' : ''}://${isIPv6(host) ? `[${host}]` : host}:${granted}/`;
    log.info(`The console is at ${this.url}`);
  }

  captured(capture: Capture): void {
    this.monitor.captured(capture);
    // Between triggers, the camera shows no part.
    const kinds: FrameKind[] = this.isTriggered ? ['dark', 'flat'] : ['dark', 'flat', 'good'];
    if ('frame' in capture) this.teaching.offer(capture.frame, kinds);
  }

  cameraChanged(fault: string | null): void {
    this.monitor.cameraChanged(fault);
  }

  settled(part: SettledPart): void {
    this.monitor.settled(part);
    this.metrics.count(part.record);
    if (part.frame && this.isTriggered) this.teaching.offer(part.frame, ['good']);
  }

  async stop(): Promise<void> {
    clearTimeout(this.retry);
    this.teaching.abandon();
    this.workshop.close();
    await this.server.close();
  }
}
