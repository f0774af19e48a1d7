// How the makers of the golden files run Flawline, and note what it answers.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { runCli } from '../support/cli.js';
import { startConsole } from '../support/console.js';
import { askCommand } from '../support/golden.js';
import { startMosquitto } from '../support/mosquitto.js';
import { subscribe } from '../support/subscriber.js';

export const SIGNED = { by: 'Operator 1', why: 'golden files' };

export async function flawline(args, cwd) {
  const { stdout, stderr } = await runCli(args.split(' '), { cwd });
  assert.ok(stdout, stderr);
  return stdout;
}

/** Gives the console's answer, unless that is a refusal. */
export async function granted(request) {
  const answer = await request;
  assert.equal(answer.status, 200, answer.message);
  return answer;
}

export async function activate({ post }, change) {
  const { id } = await granted(post('propose', change));
  await granted(post('activate', { id, override: true, ...SIGNED }));
}

/** A station in `folder` with a broker of its own. `start` runs it, with any settings that differ for that run. */
export async function stationIn(t, folder, settings) {
  const { url } = await startMosquitto(t);
  const configPath = join(folder, 'station.yaml');
  const common = { station: 'line1', deadline_ms: 60_000, mqtt: { url }, console: { port: 0 }, ...settings };
  mkdirSync(join(folder, 'recipes'), { recursive: true });
  function start(changes) {
    writeFileSync(configPath, stringify({ ...common, ...changes }));
    return startConsole(t, configPath);
  }
  return { start, heard: await subscribe(t, url, 'line1') };
}

export function copyData(from, to) {
  const filter = (path) => !/(station\.lock|-shm)$/.test(path);
  cpSync(join(from, 'data'), join(to, 'data'), { recursive: true, filter });
}

/** The stored configuration names no port, and a source with nothing to play, so that a test adds no verdict. */
export function storeStation(from, to, settings) {
  copyData(from, to);
  cpSync(join(from, 'recipes'), join(to, 'recipes'), { recursive: true });
  const source = { type: 'folder', path: 'nothing' };
  writeFileSync(join(to, 'station.yaml'), stringify({ station: 'line1', ...settings, source }));
}

export async function storeVerdicts(golden, recipe, frames) {
  const verdicts = await flawline(
    `inspect --json --recipe recipes/${recipe}.recipe frames/${frames}`,
    golden,
  );
  writeFileSync(join(golden, 'expected', `${recipe}.jsonl`), verdicts);
}

/** Stores each question with its answer, so that a test asks a release's files just what was asked then. */
export async function storeAnswers(golden, name, questions, ask) {
  const answers = {};
  for (const question of questions) answers[question] = await ask(question);
  writeFileSync(join(golden, 'expected', `${name}.json`), `${JSON.stringify(answers)}\n`);
}

export const storeCommands = (golden, station, commands) =>
  storeAnswers(golden, 'commands', commands, (command) => askCommand(station, command));
