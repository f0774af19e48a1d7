// A station on a web: a roll that has ended, with defects, pictures, reviews and a gap, and one that still runs.
import { join } from 'node:path';
import { writeRecipe } from '#dist/recipes/recipe.js';
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { writeFrames } from '../support/frames.js';
import { askCommand } from '../support/golden.js';
import { waitFor } from '../support/wait.js';
import { learnWeb, makeWeb, shoot, steady } from '../support/web.js';
import { granted, SIGNED, stationIn, storeCommands, storeStation } from './storing.js';

const SETTINGS = { recipe: 'paper', mode: 'web', web: { mm_per_px: 2 } };

export async function makeWebStation(t, golden, scratch) {
  // A defect's own picture is in the log. Whole frames would only make the folder large.
  const audit = { pictures_per_minute: 1, passes_mb_per_day: 0, sample_every_s: 0, recent_passes: 0 };
  const { start, heard } = await stationIn(t, scratch, { ...SETTINGS, audit });
  await writeRecipe(join(scratch, 'recipes/paper.recipe'), await learnWeb('paper'));
  const web = makeWeb('paper', 3000);
  for (const y of [400, 1300, 2500]) paintSpot(web, { x: 100, y, radiusPx: 10, contrast: -0.5 });
  paintCrack(web, { x: 180, y: 850, angleDeg: 90, lengthPx: 300, widthPx: 5, contrast: -0.5 });

  async function play(bootId, positions) {
    const path = join(scratch, `film${bootId}`);
    await writeFrames(path, positions.length, (index) => shoot(web, positions[index], index));
    const daemon = await start({ source: { type: 'folder', path, fps: 20 } });
    await heard.first('state', ({ boot_id, reason }) => boot_id === bootId && reason === 'source_ended');
    return daemon;
  }
  const first = await play(1, [0, 50]);
  await heard.request('roll', { roll: 'R17', by: 'MES' });
  await first.stop();

  // The jump is too far to follow, which leaves a gap.
  const second = await play(2, [...steady(1400, 50, 100), ...steady(2000, 50, 1900)]);
  await granted(second.post('rolls', { roll: 'Rolle-ü18', ...SIGNED }));
  const { roll_id } = await waitFor('the roll to end', async () =>
    (await askCommand(scratch, 'roll list')).find(({ roll, ended_at }) => roll === 'R17' && ended_at),
  );
  await granted(second.post(`rolls/${roll_id}/defects/1`, { kind: 'hole', ...SIGNED }));
  await granted(second.post(`rolls/${roll_id}/defects/2`, { dismissed: true, ...SIGNED, why: 'A seam' }));
  await second.stop();

  await (await play(3, [...steady(2700, 50, 2100)])).stop();
  storeStation(scratch, golden, SETTINGS);
  await storeCommands(golden, scratch, ['roll list', 'roll report R17', 'roll report Rolle-ü18']);
}
