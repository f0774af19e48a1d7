import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { encodePng } from '#dist/imaging/files/png.js';
import { writeRecipe } from '#dist/recipes/recipe.js';
import { paintCrack, renderSurface } from '#dist/simulator/surfaces.js';
import { scratchFolder } from './scratch.js';
import { train } from './training.js';

const trained = {};

/**
 * A folder with a configuration for station `line1`, its recipe, and three frames to play:
 * good, cracked and unreadable. They have 320x240 pixels, times `scale`.
 */
export async function stationFiles(settings, scale = 1) {
  const weave = (seed) => renderSurface({ material: 'weave', width: 320 * scale, height: 240 * scale, seed });
  const folder = scratchFolder();
  for (const name of ['frames', 'recipes']) mkdirSync(join(folder, name));

  const names = Array.from({ length: 30 }, (_, index) => `piece ${index}`);
  trained[scale] ??= train({ names, read: async (index) => weave(index) }, { falseRejectRate: 0.001 });
  const recipePath = join(folder, 'recipes/weave.recipe');
  const recipe = await writeRecipe(recipePath, (await trained[scale]).model);

  const cracked = weave(101);
  const crack = paintCrack(cracked, {
    x: 150 * scale,
    y: 110 * scale,
    angleDeg: 40,
    lengthPx: 120 * scale,
    widthPx: 6,
  });
  writeFileSync(join(folder, 'frames/1.png'), await encodePng(weave(100)));
  writeFileSync(join(folder, 'frames/2.png'), await encodePng(cracked));
  writeFileSync(join(folder, 'frames/3.png'), 'no picture');

  const configPath = join(folder, 'station.yaml');
  const source = { type: 'folder', path: 'frames', fps: 20, ...settings.source };
  writeFileSync(
    configPath,
    stringify({
      station: 'line1',
      recipe: 'weave',
      deadline_ms: 10_000,
      console: { port: 0 },
      ...settings,
      source,
    }),
  );
  return { folder, configPath, recipePath, recipe, cracked, crack, weave };
}
