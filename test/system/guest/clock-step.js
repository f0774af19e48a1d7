import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startConveyor } from '../../support/conveyor.js';
import { requireGuest } from '../../support/guest.js';

requireGuest();
const [folder] = process.argv.slice(2);
const DAY_MS = 86_400_000;

test('the clock steps a day on and two days back, with parts in flight', async (t) => {
  const [good, bad] = ['good.grey', 'bad.grey'].map((name) => readFileSync(join(folder, name)));
  const { runClean } = await startConveyor(t, {
    recipesDir: join(folder, 'recipes'),
    good,
    bad,
    pitchMs: 2000,
    fps: 2,
  });
  const steps = { 1: '+1 day', 3: '-2 days' };
  const parts = await runClean('gbgg', (index, send) => {
    send();
    if (steps[index]) execFile('date', ['--set', steps[index]]);
  });
  const times = parts.map(({ verdict }) => verdict.captured_at);
  assert.ok(times[0] - times[3] > 1.9 * DAY_MS, 'the station saw the clock go back');
});
