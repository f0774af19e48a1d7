import { createHash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import basicAuth from '@fastify/basic-auth';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { monotonicMs } from '../platform/clock.js';
import { Refusal } from '../quality/refusal.js';

const [MAX_GUESSES, GUESS_WINDOW_MS] = [5, 60_000];
/** With so many addresses guessing at once, no other may begin. */
const MAX_GUESSERS = 100;

const HEADERS = {
  'content-security-policy':
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** Another site can point a name of its own at this machine, and the browser then takes both for one site. */
function checkHost({ hostname: name }: FastifyRequest, known: Set<string>): void {
  if (!isIP(name.replace(/^\[|\]$/g, '')) && !known.has(name.toLowerCase()))
    throw new Refusal('This host name is not in "console.hostnames".', 403);
}

/** Another site may link to the page, and no more. */
function checkOrigin({ headers, host, method, url }: FastifyRequest): void {
  const { origin, 'sec-fetch-site': site = 'none', 'sec-fetch-mode': mode } = headers;
  const isLink = method === 'GET' && url === '/' && mode === 'navigate';
  const isForeign =
    origin === undefined ? site !== 'none' && site !== 'same-origin' : URL.parse(origin)?.host !== host;
  if (isForeign && !isLink) throw new Refusal('Requests from other sites are refused.', 403);
}

function passwordCheck(password: string): (guess: string, address: string) => void {
  const digest = (text: string) => createHash('sha256').update(text.normalize()).digest();
  const expected = digest(password);
  const guessers = new Map<string, { guesses: number; untilMs: number }>();
  return (guess, address) => {
    for (const [other, { untilMs }] of guessers) if (untilMs < monotonicMs()) guessers.delete(other);
    const guesser = guessers.get(address);
    if (guesser ? guesser.guesses >= MAX_GUESSES : guessers.size >= MAX_GUESSERS)
      throw new Refusal('Too many wrong passwords. Wait a minute.', 429);
    if (timingSafeEqual(digest(guess), expected)) return;
    guessers.set(address, { guesses: (guesser?.guesses ?? 0) + 1, untilMs: monotonicMs() + GUESS_WINDOW_MS });
    throw new Refusal('Wrong password.', 401);
  };
}

/** Lets through only the console's own page and programs, and only with the password if there is one. */
export async function guard(
  server: FastifyInstance,
  hostnames: string[],
  password: string | undefined,
): Promise<void> {
  const known = new Set(
    ['localhost', hostname(), `${hostname()}.local`, ...hostnames].map((name) => name.toLowerCase()),
  );
  server.addHook('onRequest', (request, reply, done) => {
    reply.headers(HEADERS);
    checkHost(request, known);
    checkOrigin(request);
    done();
  });
  if (password === undefined) return;
  const check = passwordCheck(password);
  await server.register(basicAuth, {
    authenticate: { realm: 'Flawline' },
    validate: (_user, guess, { ip }) => Promise.resolve().then(() => check(guess, ip)),
  });
  server.addHook('onRequest', (request, reply, done) => {
    if (request.routeOptions.url === '/healthz') done();
    else server.basicAuth(request, reply, done);
  });
}
