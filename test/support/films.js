import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { v4l2Formats } from '#dist/config/v4l2.js';
import { encodePng } from '#dist/imaging/files/png.js';
import { readImage } from '#dist/imaging/files/read.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { writeRecipe } from '#dist/recipes/recipe.js';
import { paintCrack } from '#dist/simulator/surfaces.js';
import {
  BAYER,
  cameraBuffer,
  demosaiced,
  jpegOf,
  videoSafe,
  withoutHuffmanTables,
} from './camera-formats.js';
import { frameSet, mapPixels, surface } from './frames.js';
import { scratchFolder } from './scratch.js';
import { train } from './training.js';

const SIZE = { width: 160, height: 120 };
const weave = (seed) => mapPixels(surface(seed, SIZE), videoSafe);

/** Both fields of a still picture as one field shows them. */
const oneField = (frame) =>
  mapPixels(frame, (level, x, y) => {
    const at = (row) => frame.pixels[(row < frame.height ? row : row - 2) * frame.width + x];
    return y % 2 ? Math.ceil((at(y - 1) + at(y + 1)) / 2) : level;
  });

/** The bottom field is taken when the material has moved on. */
const combed = (frame) =>
  mapPixels(frame, (level, x, y) =>
    y % 2 ? frame.pixels[y * frame.width + ((x + 5) % frame.width)] : level,
  );

/**
 * Makes a folder of what the guest is too slow to make. Its films.json has, for each format, the buffers of
 * two pictures (good, cracked), the same pictures as files, the recipe, and the verdicts on the files.
 */
export async function makeFilms() {
  const folder = scratchFolder();
  const scenes = [100, 101].map(weave);
  const crack = paintCrack(scenes[1], { x: 80, y: 60, angleDeg: 40, lengthPx: 80, widthPx: 6 });
  scenes[1] = mapPixels(scenes[1], videoSafe);

  const orders = ['BGGR', 'GBRG', 'GRBG', 'RGGB'];
  const inspectors = {};
  for (const [recipe, see] of Object.entries({
    plain: (frame) => frame,
    bayer: (frame, index) => demosaiced(orders[index % 4], frame),
    field: oneField,
  })) {
    const frames = Array.from({ length: 32 }, (_, index) => see(weave(index), index));
    const { model } = await train(
      frameSet(32, (index) => frames[index]),
      { falseRejectRate: 0.001 },
    );
    await writeRecipe(join(folder, `${recipe}.recipe`), model);
    inspectors[recipe] = new Inspector(model);
  }

  const save = (name, bytes) => {
    writeFileSync(join(folder, name), bytes);
    return join(folder, name);
  };
  async function film(name, recipe, toBuffer, toFile) {
    const pictures = [];
    for (const [index, scene] of scenes.entries()) {
      const file = save(`${name}-${index}.image`, await toFile(scene));
      const { verdict, reason, score } = inspectors[recipe].inspect(await readImage(file));
      pictures.push({
        buffer: save(`${name}-${index}.buffer`, await toBuffer(scene)),
        file,
        verdict,
        reason,
        score,
      });
    }
    return { recipe, pictures };
  }

  const films = {
    MJPG: await film('MJPG', 'plain', async (scene) => withoutHuffmanTables(await jpegOf(scene)), jpegOf),
    interlaced: await film(
      'interlaced',
      'field',
      (scene) => cameraBuffer('UYVY', combed(scene)),
      (scene) => encodePng(oneField(scene)),
    ),
  };
  for (const format of v4l2Formats) {
    const order = BAYER[format]?.order;
    const toFile = (scene) => encodePng(order ? demosaiced(order, scene) : scene);
    films[format] = await film(
      format,
      order ? 'bayer' : 'plain',
      (scene) => cameraBuffer(format, scene),
      toFile,
    );
  }
  // Eleven takes with other noise: more than a driver has buffers, and no multiple.
  const takes = (name, scene) =>
    Promise.all(
      Array.from({ length: 11 }, async (_, take) => {
        const noisy = mapPixels(scene, (level, x, y) => level + ((x + 3 * y) % 11 === take ? 1 : 0));
        return save(`${name}-${take}.jpg`, await jpegOf(noisy));
      }),
    );
  const jpegs = { good: await takes('good', scenes[0]), cracked: await takes('cracked', scenes[1]) };
  save('films.json', JSON.stringify({ size: SIZE, crack, films, jpegs }));
  return folder;
}
