import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { startBroker } from '#dist/demo/broker.js';
import { encodePng } from '#dist/imaging/files/png.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { jsonLines, listAudit, runCli, startCli } from '../../support/cli.js';
import { surface } from '../../support/frames.js';
import { asRgb, bmpFile, deepened, GREY_PALETTE, pnmFile, sharpOf } from '../../support/image-files.js';
import { scratchFolder } from '../../support/scratch.js';
import { QUICK } from '../../support/training.js';

const cwd = scratchFolder();
const flawline = (...args) => runCli(args, { cwd });
const inspect = async (recipe, ...args) =>
  jsonLines((await flawline('inspect', '--json', '--recipe', recipe, ...args)).stdout);
const png = (frame) => sharpOf(frame).png().toBuffer();
function save(name, bytes) {
  mkdirSync(dirname(join(cwd, name)), { recursive: true });
  writeFileSync(join(cwd, name), bytes);
}

const [good, bad] = [surface(100), surface(101)];
paintSpot(bad, { x: 90, y: 60, radiusPx: 7 });
for (let seed = 0; seed < 20; seed++) {
  save(`8/${seed}.pgm`, pnmFile(surface(seed)));
  save(`12/train/good/${seed}.png`, await png(deepened(surface(seed), 12)));
}
save('12/train/good/cut.png', 'no picture');
save('12/test/good/1.png', await png(deepened(good, 12)));
save('12/test/spot/1.png', await png(deepened(bad, 12)));
const [, taught] = await Promise.all([
  flawline('train', '8', '-o', '8.recipe', ...QUICK),
  flawline('train', '12/train/good', '-o', '12.recipe', ...QUICK, '--json'),
]);

const SAME_SAMPLES = {
  'grey.png': png,
  'grey.TIF': (frame) => sharpOf(frame).tiff({ compression: 'deflate' }).toBuffer(),
  'palette.bmp': (frame) =>
    bmpFile({ ...frame, height: -frame.height, bits: 8, table: GREY_PALETTE, body: frame.pixels }),
  'palette.png': (frame) => sharpOf(asRgb(frame)).png({ palette: true, dither: 0 }).toBuffer(),
  'alpha.png': (frame) => sharpOf(asRgb(frame)).ensureAlpha(0.5).png().toBuffer(),
  'rgb.ppm': (frame) => pnmFile(asRgb(frame)),
  'rgb.webp': (frame) => sharpOf(asRgb(frame)).webp({ lossless: true, effort: 0 }).toBuffer(),
  'widened.png': (frame) => png(deepened(frame, 16)),
};
const ROUNDED_SAMPLES = {
  'high 10.png': (frame) => png(deepened(frame, 10, 6)),
  'high 12.pgm': (frame) => pnmFile(deepened(frame, 12, 4)),
  'low 10.png': (frame) => png(deepened(frame, 10)),
  'low 12.png': (frame) => png(deepened(frame, 12)),
  'stated 12.pgm': (frame) => pnmFile(deepened(frame, 12), 4095),
};

function assertAlike(line, { verdict, score }, tolerance) {
  assert.equal(line.verdict, verdict, line.file);
  assert.ok(Math.abs(line.score / score - 1) <= tolerance, `${line.file}: ${line.score}, not ${score}`);
}

test('a picture gets the same verdict and score in every lossless form', async () => {
  for (const [verdict, frame] of Object.entries({ pass: good, reject: bad })) {
    for (const [name, encode] of Object.entries({ ...SAME_SAMPLES, ...ROUNDED_SAMPLES }))
      save(`${verdict}/${name}`, await encode(frame));
    save(`${verdict}/Thumbs.db`, 'clutter');
    const lines = await inspect('8.recipe', verdict, `${verdict}/Thumbs.db`);
    const { score } = lines.find(({ file }) => file.endsWith('grey.png'));
    assert.equal(lines.length, 13);
    for (const line of lines)
      assertAlike(line, { verdict, score }, line.file.split('/')[1] in SAME_SAMPLES ? 0 : 0.02);
  }
});

test('with a 16-bit recipe, a picture that may be dark is not brightened unasked', async () => {
  for (let seed = 0; seed < 20; seed++) save(`16/${seed}.pgm`, pnmFile(deepened(surface(seed), 16)));
  await flawline('train', '16', '-o', '16.recipe', ...QUICK);
  assert.equal((await inspect('16.recipe', '--bits', '12', '12/test/good'))[0].verdict, 'pass');
  const { code, stdout, stderr } = await flawline('inspect', '--recipe', '16.recipe', '12/test/good');
  assert.equal(code, 2);
  assert.match(stdout, /^error .* dark /);
  assert.match(stderr, /give --bits 12/);
});

test('train leaves an unreadable file out, and keeps the depth of the rest in the recipe', async () => {
  const { bits, images, problems } = JSON.parse(taught.stdout);
  assert.deepEqual([taught.code, bits, images, problems.length], [0, 12, 20, 1]);
  assert.match(taught.stderr, /cut\.png.*left out.*\n.*low 12 of their 16 bits/);
  const { escapes, false_rejects, ...rest } = JSON.parse(
    (await flawline('eval', '12', '--json', ...QUICK)).stdout,
  );
  assert.deepEqual([escapes.count, false_rejects.count, rest.problems.length], [0, 0, 1]);
});

test('with a 12-bit recipe, inspect and the station agree, and neither brightens what is dark', async (t) => {
  save('line/1.png', await png(deepened(good, 12)));
  save('line/2 lamp failing.png', await png(deepened(good, 10)));
  save('line/3 kept while dark.png', await encodePng(deepened(good, 12)));
  save('line/4 kept.png', await encodePng(deepened(good, 16)));
  save('line/5 another depth.png', await png(deepened(good, 16)));
  const lines = await inspect('12.recipe', 'line');
  assert.deepEqual(
    lines.map(({ reason }) => reason),
    ['ok', 'dark', 'dark', 'ok', 'ok'],
  );

  const broker = await startBroker();
  t.after(() => broker.stop());
  const configPath = join(cwd, 'station.yaml');
  save(
    'station.yaml',
    `{ station: a, recipe: 12, recipes_dir: ., deadline_ms: 20000, console: { enabled: false },
    mqtt: { url: '${broker.url}' }, source: { type: folder, path: line } }`,
  );
  const station = startCli(t, ['run', '--config', configPath]);
  await station.said(/source_ended/);
  await station.stop();
  const outcome = ({ verdict, score }) => [verdict, score];
  assert.deepEqual((await listAudit({ configPath })).map(outcome), lines.map(outcome));
});
