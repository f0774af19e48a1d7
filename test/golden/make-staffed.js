// A triggered station with accounts, uploaded marks, qualifications, checks and inspectors' results, and its backup.
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setAccount } from '#dist/config/accounts.js';
import { encodePng } from '#dist/imaging/files/png.js';
import { writeFrames } from '../support/frames.js';
import { PASSWORDS, signIn } from '../support/golden.js';
import { waitFor } from '../support/wait.js';
import { cracked, holed, weave } from './material.js';
import {
  activate,
  flawline,
  granted,
  stationIn,
  storeAnswers,
  storeCommands,
  storeStation,
} from './storing.js';

const SETTINGS = { recipe: 'weave', mode: 'triggered' };
/** The log sums up each thousand verdicts, and reports then read the sums. */
const SUMMARISED_PARTS = 1000;
const why = 'golden files';

export async function makeStaffed(t, golden, scratch) {
  const audit = { passes_mb_per_day: 0, recent_passes: 1 };
  const source = { type: 'folder', path: 'film', loop: true, fps: 200 };
  const { start, heard } = await stationIn(t, scratch, { ...SETTINGS, source, audit });
  await writeFrames(join(scratch, 'good'), 30, weave);
  await flawline('train good --method eigenfilter --window 16 -o recipes/weave.recipe', scratch);
  await setAccount(join(scratch, 'data'), 'Shift A', 'operator', PASSWORDS['Shift A']);
  await setAccount(join(scratch, 'data'), 'Qualität', 'engineer', PASSWORDS.Qualität);

  mkdirSync(join(scratch, 'film'));
  async function show(frame) {
    writeFileSync(join(scratch, 'next.png'), await encodePng(frame));
    renameSync(join(scratch, 'next.png'), join(scratch, 'film/0.png'));
    // The source may have read the old picture once more.
    await sleep(500);
  }
  const [good, bad] = [weave(100), cracked(weave(101))];
  await show(good);
  const daemon = await start();
  const [operator, engineer] = [await signIn(daemon, 'Shift A'), await signIn(daemon, 'Qualität')];
  await heard.first('state', ({ state }) => state === 'ready');

  await heard.request('lot', { lot: 'L1', by: 'MES' });
  for (const [id, frame] of Object.entries({ A1: good, A2: bad, A3: weave(102), A4: holed(weave(103)) })) {
    await show(frame);
    await heard.trigger(id);
  }
  await heard.request('lot', { lot: 'L2', by: 'MES' });
  await show(good);
  for (let count = 1; count <= SUMMARISED_PARTS; count++) {
    await heard.send('trigger', '{}');
    if (count % 10 === 0) await waitFor('their verdicts', () => heard.verdict.length === 4 + count);
  }
  await granted(operator.post('agreement', { results: 'A1,good\nA2,bad\nA3,bad\nA4,good\nB9,good', why }));

  const upload = async (path, name, frame) =>
    granted(engineer.post(`${path}&${new URLSearchParams({ name, why })}`, await encodePng(frame)));
  await upload('uploads?kind=good', 'Muster grün.png', weave(104));
  await upload('uploads?kind=defect', 'crack.png', cracked(weave(105)));
  await granted(operator.post('parts/1-2/mark', { kind: 'defect', why }));
  const { active } = await engineer.get('recipes');
  for (const factor of [1.05, 1.1])
    await activate(engineer, { kind: 'threshold', threshold: factor * active.threshold });

  /** Each sample is its name, what it is known to be, and its picture. */
  async function examine({ post }, form, samples) {
    await granted(post('sampling/start', { form, why }));
    for (const [sample, known, frame] of samples) {
      if (sample.endsWith('.png')) await upload(`sampling/file?known=${known}`, sample, frame);
      else {
        await show(frame);
        await granted(post('sampling/expect', { sample, known, count: 2 }));
        for (const repeat of [1, 2]) await heard.trigger(`${sample}/${repeat}`);
      }
    }
    await granted(post('sampling/finish', { why }));
  }
  await examine(engineer, 'qualification', [
    ['Good 1', 'good', good],
    ['good.png', 'good', weave(102)],
    ['Crack 1', 'defective', bad],
  ]);
  await examine(operator, 'check', [
    ['Good 2', 'good', good],
    ['Crack 2', 'defective', bad],
  ]);
  // A failed check keeps the picture that was misjudged, and holds the station over a restart.
  await examine(operator, 'check', [
    ['Good 3', 'good', good],
    ['Faint crack', 'defective', weave(102)],
  ]);

  await waitFor('the last event', async () =>
    /check ended/.test((await engineer.get('history')).changes[0].what),
  );
  const paths = ['qualifications', 'agreement', 'parts?show=marked', 'recipes'];
  await storeAnswers(golden, 'console', paths, (path) => granted(engineer.get(path)));
  await daemon.stop();

  storeStation(scratch, golden, SETTINGS);
  // The backup holds the stored configuration, whose ports a test can choose.
  await flawline('backup -c station.yaml -o backup.tar.gz', golden);
  // Reading the log has left these, with nothing in them.
  for (const suffix of ['shm', 'wal']) rmSync(join(golden, `data/audit.db-${suffix}`), { force: true });
  const until = new Date().toISOString();
  await storeCommands(golden, scratch, ['audit list --lot L1', `report --until ${until}`]);
}
