// SCREENSHOTS=DIR also saves every view, at desktop and tablet size.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stringify } from 'yaml';
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { jsonLines, runCli } from '../support/cli.js';
import { openPage, startConsole } from '../support/console.js';
import { boxOf, overlaps, surface, writeFrames } from '../support/frames.js';
import { startMosquitto } from '../support/mosquitto.js';
import { scratchFolder } from '../support/scratch.js';
import { subscribe } from '../support/subscriber.js';
import { waitFor } from '../support/wait.js';
import { QUICK_STEPS } from '../support/training.js';

const FRAMES = 30;
const MARKUP = '<img src=x onerror=alert(1)>';

const good = (seed) => surface(seed, { width: 480, height: 360, vignetting: 0.2 });

const SPOT = { x: 150, y: 120, radiusPx: 8, contrast: 0.7 };
const CRACK = { x: 260, y: 200, angleDeg: 35, lengthPx: 160, widthPx: 4, contrast: -0.9 };
const PAINTED = { spot: paintSpot(good(0), SPOT), crack: paintCrack(good(0), CRACK) };

/** The kind of a verdict's defect if it lies where one was painted, and else the whole verdict. */
function findingOf(verdict) {
  const truth = PAINTED[verdict.defect_kind];
  return truth && overlaps(boxOf(verdict), truth) ? verdict.defect_kind : verdict;
}

function mixed(index) {
  const frame = good(100 + index);
  if (index === 5) paintSpot(frame, SPOT);
  if (index === 15) paintCrack(frame, CRACK);
  return frame;
}

/** A station with no recipe, whose camera can be shown either film. */
async function newStation(t) {
  const folder = scratchFolder();
  for (const make of [good, mixed]) await writeFrames(join(folder, make.name), FRAMES, make);
  const play = (film) => {
    symlinkSync(film, join(folder, 'next'));
    renameSync(join(folder, 'next'), join(folder, 'camera'));
  };
  play('good');
  const { url } = await startMosquitto(t);
  const configPath = join(folder, 'station.yaml');
  const source = { type: 'folder', path: 'camera', fps: 10, loop: true };
  writeFileSync(
    configPath,
    stringify({ station: 'line1', deadline_ms: 5000, source, mqtt: { url }, console: { port: 0 } }),
  );
  return {
    folder,
    play,
    configPath,
    heard: await subscribe(t, url, 'line1'),
    daemon: await startConsole(t, configPath),
  };
}

test('an operator teaches, reviews, lets the recipe learn and goes back, all in the browser', async (t) => {
  const { folder, play, configPath, heard, daemon } = await newStation(t);
  const { page, press, open, sees, activate, snap, complaints } = await openPage(t);
  const hosts = new Set();
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  page.on('request', (request) => hosts.add(new URL(request.url()).host));
  const verdict = page.getByRole('region', { name: 'Verdict' });
  const mark = async ({ defect_kind: kind, part_id }, button, why) => {
    await page.getByLabel('Kind').selectOption(kind);
    await page.locator('.tile', { hasText: `${part_id} ·` }).click();
    await page.getByRole('img', { name: 'Heat map' }).waitFor();
    await page.getByLabel('Why').fill(why);
    await press(button);
    await sees(`marked by Operator 1: ${why}`);
    await snap(`part-${kind}`);
    await press('Close');
  };

  await t.test('a station with no recipe opens at teaching, and passes nothing meanwhile', async () => {
    await page.goto(daemon.url);
    await page.getByLabel('Your name').fill('Operator 1');
    await snap('start');
    await press('Start teaching');
    await sees('The exposure is good.');
    await snap('aim');
    await press('Next');
    const { x, y, width, height } = await page.locator('.area.drawing').boundingBox();
    await page.mouse.move(x + 0.1 * width, y + 0.1 * height);
    await page.mouse.down();
    await page.mouse.move(x + 0.9 * width, y + 0.9 * height);
    await page.mouse.up();
    await sees('Clear 1 rectangle');
    await snap('area');
    await press('Next');
    await snap('references');
    await press('Next');
    await page.getByLabel('Frames', { exact: true }).fill(String(FRAMES));
    await press('Record good frames');
    await sees(/Recording: \d+ of 30/);
    await page.reload();
    await sees(/Recording: \d+ of 30|Discard 30 frames/);
    await snap('recording');
    await sees('Discard 30 frames');
    // A busy station skips frames, and so records only a part of this looping film, which gives another recipe.
    // So what it recorded is checked, and then replaced by the whole film.
    const recorded = join(folder, 'data/teaching/good');
    const film = Array.from({ length: FRAMES }, (_, index) => join(folder, `good/${index}.png`));
    const contents = new Set(film.map((path) => readFileSync(path, 'hex')));
    const fromFilm = readdirSync(recorded).filter((name) =>
      contents.has(readFileSync(join(recorded, name), 'hex')),
    );
    assert.equal(fromFilm.length, FRAMES);
    film.forEach((path, index) => cpSync(path, join(recorded, `${index + 1}.png`)));
    await press('Next');
    // The default aim follows the frame rate of the moment.
    await page.getByLabel('False rejects an hour').fill('0.1');
    const learn = async (steps) => {
      await page.getByLabel(/^steps/).fill(String(steps));
      await page.getByRole('button', { name: 'Learn', exact: true }).click();
    };
    await page.getByText('Method', { exact: true }).click();
    await learn(100_000);
    await sees(/Training the network/);
    await press('Stop learning');
    await learn(QUICK_STEPS);
    await sees(/^Fit to use/);
    await sees(/Expected false rejects: [\d.]+ an hour/);
    await page.locator('.tile:enabled').first().click();
    await snap('learnt');
    await press('Drop 1 frame');
    await sees('Learns from 29 good frames');
    await page.reload();
    await press('Next');
    await page.getByRole('img', { name: 'A painted spot' }).first().waitFor();
    await snap('taught');
    await page.getByLabel('Recipe name').fill('Twill 40');
    await press('Save and activate');
    await page.getByRole('dialog').waitFor();
    assert.deepEqual(new Set(heard.verdict.map(({ reason }) => reason)), new Set(['no_recipe', 'teaching']));
    await heard.first('state', ({ state }) => state === 'teaching');
    await activate('First recipe');
    await verdict.getByText('✓ pass').waitFor();
  });

  await t.test('a reject shows live, and is found and marked in review', async () => {
    play('mixed');
    await verdict.getByText('✕ reject').waitFor();
    const crack = await heard.first('reject', (reject) => findingOf(reject) === 'crack');
    const spot = await heard.first('reject', (reject) => findingOf(reject) === 'spot');
    await snap('live');
    for (const { part_id } of [crack, spot])
      await waitFor('its picture', async () => (await daemon.get(`parts?part=${part_id}`)).parts[0]?.kept);
    play('good');
    await page.waitForTimeout(500);
    await open('Review');
    await snap('review');
    await mark(spot, 'Mark false reject', MARKUP);
    await mark(crack, 'Mark true defect', 'Torn');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('link', { name: /Export \d+ as CSV/ }).click(),
    ]);
    const [heading, ...rows] = readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\r\n');
    assert.match(heading, /"part_id".*"mark"/);
    assert.ok(rows.length > 0 && rows.every((row) => row.includes('"crack"')));
  });

  const firstHash = heard.verdict.at(-1).recipe_hash;
  await t.test('the new version passes the false reject, and still rejects the crack', async () => {
    await open('Tune');
    await press('Learn from 1 false reject');
    await sees('It catches 1 of 1 known defect.');
    await page.getByRole('dialog').locator('.tile', { hasText: 'False reject' }).waitFor();
    await page.getByLabel(/Override: I accept that some painted test defects would score \d+% lower/).check();
    await snap('proposal');
    await activate('Specks are harmless');
    play('mixed');
    const judged = () => heard.verdict.filter(({ recipe_hash }) => ![firstHash, ''].includes(recipe_hash));
    const findings = () =>
      judged()
        .filter(({ ok }) => !ok)
        .map(findingOf);
    await waitFor('a whole film, from crack to crack', () => findings().length > 1);
    assert.deepEqual(new Set(findings()), new Set(['crack']));
    await open('Recipes');
    await snap('recipes');
  });

  await t.test('going back is signed, and the log tells who changed what, and why', async () => {
    await press('Go back to Twill 40, version 1');
    await activate('Going back');
    await sees('Going back');
    await waitFor('the first version', () => heard.verdict.at(-1).recipe_hash === firstHash);
    const { stdout } = await runCli(['audit', 'list', '--config', configPath, '--json', '--events']);
    const signed = jsonLines(stdout).filter(({ details }) => details?.by === 'console:Operator 1');
    assert.deepEqual(
      signed.map(({ kind, details }) => `${kind}: ${details.why}`),
      [
        'teaching: New material',
        'recipe: First recipe',
        'teaching: First recipe',
        `mark: ${MARKUP}`,
        'mark: Torn',
        'recipe: Specks are harmless',
        'recipe: Going back',
      ],
    );
    await page.getByRole('cell', { name: MARKUP }).waitFor();
    assert.deepEqual(complaints, []);
    assert.deepEqual([...hosts].filter(Boolean), [new URL(daemon.url).host]);
  });

  await t.test('a page whose daemon hangs or dies shows no pass', async () => {
    const saysLost = () => verdict.getByText('No connection').waitFor({ timeout: 30_000 });
    play('good');
    await open('Live');
    await verdict.getByText('✓ pass').waitFor();
    process.kill(daemon.pid, 'SIGSTOP');
    await saysLost();
    await snap('lost');
    process.kill(daemon.pid, 'SIGCONT');
    await verdict.getByText('✓ pass').waitFor();
    await daemon.stop('SIGKILL');
    await saysLost();
    assert.equal(await page.locator('.frame').count(), 0);
  });
});
