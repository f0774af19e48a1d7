import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readImage } from '#dist/imaging/files/read.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { readRecipe } from '#dist/recipes/recipe.js';
import { jsonLines, runCli } from './cli.js';

export const GOLDEN = join(import.meta.dirname, '../golden');
export const RELEASES = readdirSync(GOLDEN).filter((name) => /^\d+$/.test(name));
/** Of the stored accounts, and of nothing else. */
export const PASSWORDS = { 'Shift A': 'grüne Tür 7', Qualität: 'golden files 2' };
/** SSE2 has no fused multiply-add, and rounds differently from AVX2 and NEON. */
const SCORE_TOLERANCE = 1e-3;

/** A later release may add fields, but every stored one must stay. */
export function assertHolds(actual, expected, path) {
  if (Array.isArray(expected)) assert.equal(actual.length, expected.length, `${path}: length`);
  if (expected !== null && typeof expected === 'object') {
    for (const [key, value] of Object.entries(expected)) assertHolds(actual[key], value, `${path}.${key}`);
  } else if (path.endsWith('.score') && expected !== null) {
    assert.ok(Math.abs(actual / expected - 1) < SCORE_TOLERANCE, `${path}: ${actual}, not ${expected}`);
  } else assert.equal(actual, expected, path);
}

export const recipesIn = (folder) =>
  readdirSync(join(folder, 'recipes')).filter((name) => name.endsWith('.recipe'));

export async function assertSameResults(folder, recipeFile) {
  const path = join(folder, 'recipes', recipeFile);
  const { name, hash, model } = await readRecipe(path);
  assert.equal(hash, JSON.parse(readFileSync(path)).sha256.slice(0, 16));
  const inspector = new Inspector(model);
  for (const { file, ...expected } of jsonLines(readFileSync(`${folder}/expected/${name}.jsonl`, 'utf8')))
    assertHolds(inspector.inspect(await readImage(join(folder, file), model)), expected, file);
}

/** The lines of JSON that a command prints about the station in `folder`. A report's periods follow the time zone. */
export async function askCommand(folder, command) {
  const args = [...command.split(' '), '--json', '-c', 'station.yaml'];
  const { code, stdout, stderr } = await runCli(args, { cwd: folder, env: { ...process.env, TZ: 'UTC' } });
  assert.equal(code, 0, stderr);
  return jsonLines(stdout);
}

/** Gives what a console from `startConsole` has, for this account. `send` gives the response itself. */
export async function signIn({ url }, name, password = PASSWORDS[name]) {
  let cookie = '';
  function send(path, body) {
    const isFile = body instanceof Uint8Array;
    const type = isFile ? 'application/octet-stream' : 'application/json';
    return fetch(`${url}api/${path}`, {
      headers: { cookie, ...(body && { 'content-type': type }) },
      ...(body && { method: 'POST', body: isFile ? body : JSON.stringify(body) }),
    });
  }
  async function ask(path, body) {
    const response = await send(path, body);
    const answer = await response.json();
    return { status: response.status, ...(Array.isArray(answer) ? { list: answer } : answer) };
  }
  const response = await send('sign-in', { name, password });
  cookie = response.headers.get('set-cookie')?.split(';')[0] ?? '';
  return { status: response.status, send, get: ask, post: ask };
}
