import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, test } from 'node:test';
import { openDefectFolder } from '#dist/imaging/files/defect-folder.js';
import { encodePng } from '#dist/imaging/files/png.js';
import { greyFrame } from '../../support/frames.js';
import { pnmFile, sharpOf } from '../../support/image-files.js';
import { scratchFolder } from '../../support/scratch.js';

const SIZE = { width: 40, height: 30 };
const IMAGE = await encodePng(greyFrame(40, 30, (x, y) => 100 + x + y));

/** White in these boxes, each as x, y, width and height. */
const drawn = (...boxes) =>
  greyFrame(40, 30, (x, y) => 255 * boxes.some(([l, t, w, h]) => x >= l && x < l + w && y >= t && y < t + h));
const mask = (...boxes) => pnmFile(drawn(...boxes));

function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isFile = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isFile ? content : JSON.stringify(content));
  }
  return folder;
}

/** A label as text, such as `crack 1,2,3,2 ##./.##`. */
function describeLabel({ class: name, box: { x, y, width, height }, cover }) {
  const pixels = cover && Array.from(cover, (value) => '.#'[value]).join('');
  const rows = pixels?.match(new RegExp(`.{${width}}`, 'g')).join('/');
  return `${name} ${[x, y, width, height]}${rows ? ` ${rows}` : ''}`;
}

/** For each image, its folder's class and then its labels. */
async function read(files, onProblem = assert.fail) {
  const folder = folderOf(files);
  const { names, labels, folderClasses } = await openDefectFolder(folder, { onProblem });
  return Object.fromEntries(
    names.map((name, at) => [relative(folder, name), [folderClasses[at], ...labels[at].map(describeLabel)]]),
  );
}

const BOX = { bbox: [10, 5, 8, 6], segmentation: [] };
const BOX_LABEL = 'crack 10,5,8,6';

/** `images` has each file name's annotations, and `fields` replace those of every image. */
function coco(images, fields) {
  const entries = Object.entries(images);
  return {
    categories: ['crack', 'Lücke'].map((name, id) => ({ id, name })),
    images: entries.map(([file_name], id) => ({ id, file_name, ...SIZE, ...fields })),
    annotations: entries
      .flatMap(([, some], image_id) => some.map((one) => ({ image_id, category_id: 0, iscrowd: 0, ...one })))
      .map((one, index) => ({ id: index + 1, ...one })),
  };
}
const annotated = (annotation, fields) => ({
  'a.png': IMAGE,
  'result.json': coco({ 'a.png': [annotation] }, fields),
});
const labelOf = async (...args) => (await read(annotated(...args)))['a.png'][1];

describe('folders and masks', () => {
  test('the first subfolder names the class', async () => {
    const files = ['a.png', 'crack/b.png', 'crack/May/c.png', 'Lu\u0308cke/d.png', '.hidden/e.png'];
    assert.deepEqual(
      await read({ ...Object.fromEntries(files.map((name) => [name, IMAGE])), 'notes.txt': 'x' }),
      {
        'a.png': [null],
        'crack/b.png': ['crack'],
        'crack/May/c.png': ['crack'],
        'Lu\u0308cke/d.png': ['Lücke'],
      },
    );
  });

  test('each region of a mask is a label, with near pieces joined and far ones left out of its cover', async () => {
    const found = await read({
      'crack/a.png': IMAGE,
      'crack/a_mask.pgm': mask([2, 3, 2, 1], [7, 4, 2, 1], [38, 28, 2, 2]),
      'b.png': IMAGE,
      'b_mask.pgm': mask([0, 0, 9, 1], [0, 0, 1, 9], [8, 8, 1, 1]),
    });
    assert.deepEqual(found, {
      'crack/a.png': ['crack', 'crack 2,3,7,2 ##...../.....##', 'crack 38,28,2,2 ##/##'],
      'b.png': [null, `null 0,0,9,9 #########${'/#........'.repeat(8)}`, 'null 8,8,1,1 #'],
    });
  });

  test("a mask may have any format and case, and macOS's accents", async () => {
    const frame = drawn([8, 8, 2, 2]);
    for (const [name, bytes] of Object.entries({
      'Tür_mask.png': await encodePng(frame),
      'TÜR_MASK.JPG': await sharpOf(frame).jpeg({ quality: 90 }).toBuffer(),
      'Tu\u0308r_Mask.pgm': pnmFile({ ...frame, pixels: frame.pixels.map((level) => level / 255) }),
    }))
      assert.deepEqual(await read({ 'Tür.png': IMAGE, [name]: bytes }), {
        'Tür.png': [null, 'null 8,8,2,2 ##/##'],
      });
  });

  test('an unreadable image is reported and left out, and the labels stay with the others', async () => {
    const problems = [];
    const files = { 'a.png': 'no picture', 'a_mask.pgm': mask([1, 1, 1, 1]), 'b.png': '', 'c.png': IMAGE };
    const labels = coco({ 'b.png': [BOX, BOX], 'c.png': [BOX] });
    const found = await read({ ...files, 'result.json': labels }, (message) => problems.push(message));
    assert.deepEqual(found, { 'c.png': [null, BOX_LABEL] });
    assert.match(problems.join('\n'), /^.*a\.png.*left out\.\n.*b\.png.*left out\.$/);
  });

  test('all subfolders share one depth, in which masks have no say', async () => {
    const deep = (value) => pnmFile({ ...SIZE, channels: 1, pixels: new Uint16Array(1200).fill(value) });
    const folder = folderOf({
      'a/1.pgm': deep(273),
      'a/1_mask.pgm': mask([1, 1, 1, 1]),
      'b/2.pgm': deep(4095),
    });
    const first = async (bits) =>
      (await (await openDefectFolder(folder, { bits, onProblem: assert.fail })).read(0)).pixels[0];
    assert.deepEqual([await first(), await first(16)], [4369, 273]);
  });
});

describe('COCO', () => {
  for (const images of ['images', 'images/default']) {
    test(`CVAT's export with ${images}/`, async () => {
      const polygon = { category_id: 1, segmentation: [[2, 2, 6.2, 2, 2, 6.2]], bbox: [2, 2, 4.2, 4.2] };
      const box = { ...BOX, attributes: { occluded: false, rotation: 0 } };
      const found = await read({
        'annotations/instances_default.json': coco({
          'a.png': [box, polygon],
          'b.png': [],
          'hole/a.png': [BOX],
          'gone.png': [],
        }),
        ...Object.fromEntries(
          ['a', 'b', 'unlisted', 'hole/a'].map((name) => [`${images}/${name}.png`, IMAGE]),
        ),
      });
      assert.deepEqual(found, {
        [`${images}/a.png`]: [null, BOX_LABEL, 'Lücke 2,2,4,4 ####/###./##../#...'],
        [`${images}/b.png`]: [null],
        [`${images}/unlisted.png`]: [null],
        [`${images}/hole/a.png`]: ['hole', BOX_LABEL],
      });
    });
  }

  test('subsets, and exports side by side, keep images of the same name apart', async () => {
    const at = (x) => coco({ 'a.png': [{ bbox: [x, 2, 3, 4] }] });
    const found = await read({
      'task/annotations/instances_Train.json': at(1),
      'task/annotations/instances_Night.json': at(2),
      'project/result.json': at(3),
      'valid/_annotations.coco.json': at(4),
      ...Object.fromEntries(
        ['task/images/Train', 'task/images/Night', 'project/images', 'valid'].map((name) => [
          `${name}/a.png`,
          IMAGE,
        ]),
      ),
    });
    assert.deepEqual(found, {
      'task/images/Train/a.png': [null, 'crack 1,2,3,4'],
      'task/images/Night/a.png': [null, 'crack 2,2,3,4'],
      'project/images/a.png': [null, 'crack 3,2,3,4'],
      'valid/a.png': [null, 'crack 4,2,3,4'],
    });
  });

  test("Label Studio's export, however it names the file", async () => {
    const file = '1a2b3c-Tür 1.png';
    for (const name of [
      ...['images/', 'images\\', 'images\\1/', './', '/data/upload/4/'].map((folder) => folder + file),
      `..\\..\\label-studio\\label-studio\\media\\upload\\4\\${file}`,
      `/data/local-files/?d=set/${encodeURIComponent(file)}`,
      file.normalize('NFD'),
      file.toUpperCase(),
    ]) {
      const found = await read({ [`images/${file}`]: IMAGE, 'result.json': coco({ [name]: [BOX] }) });
      assert.deepEqual(found, { [`images/${file}`]: [null, BOX_LABEL] }, name);
    }
  });

  test('a mask of run lengths goes down the columns, plain or packed', async () => {
    const runs = (counts) => ({ iscrowd: 1, bbox: [0, 0, 1, 1], segmentation: { size: [30, 40], counts } });
    for (const counts of [[63, 3, 27, 1, 30, 2, 1074], 'o13k0N31dP1'])
      assert.equal(await labelOf(runs(counts)), 'crack 2,3,3,3 ##./#.#/#.#');
    assert.equal(await labelOf(runs([29, 2, 1169])), `crack 0,0,2,30 .#/${'../'.repeat(28)}#.`);
  });

  test('polygons are joined and cut at the edge, and one with no area gives its box', async () => {
    const squares = [
      [-9, -9, 2, -9, 2, 2, -9, 2],
      [1, 1, 3, 1, 3, 3, 1, 3],
    ];
    assert.equal(await labelOf({ segmentation: squares }), 'crack 0,0,3,3 ##./###/.##');
    assert.equal(await labelOf({ segmentation: squares[1] }), 'crack 1,1,2,2 ##/##');
    assert.equal(await labelOf({ segmentation: [[4, 5, 9, 5, 7, 5.1]] }), 'crack 4,5,5,1');
  });

  test("CVAT's turned box is turned clockwise", async () => {
    const turned = (bbox, rotation) => labelOf({ bbox, segmentation: [], attributes: { rotation } });
    assert.equal(await turned([10, 10, 4, 2], 90), 'crack 11,9,2,4 ##/##/##/##');
    assert.equal(await turned([10, 10, 5, 1], 45), 'crack 11,9,3,3 #../.#./..#');
  });

  test('untidy files give the same as clean ones', async () => {
    for (const bbox of [
      [9.6, 5.3, 8.3, 5.9],
      ['10', '5', '8.0', '6'],
      [18, 11, -8, -6],
    ])
      assert.equal(await labelOf({ bbox, segmentation: null, image_id: '0', category_id: '0' }), BOX_LABEL);
    for (const size of [
      { width: null, height: null },
      { width: '40', height: '30' },
    ])
      assert.equal(await labelOf(BOX, size), BOX_LABEL);
    assert.equal(await labelOf({ bbox: [-1, 25, 42, 6] }), 'crack 0,25,40,5');
    const text = JSON.stringify(coco({ 'a.png': [{ ...BOX, category_id: 1 }] }), null, 2).normalize('NFD');
    const found = await read({
      'a.png': IMAGE,
      'LABELS.JSON': `\ufeff${text.replaceAll('\n', '\r\n')}`,
      '._LABELS.JSON': '\0',
    });
    assert.deepEqual(found, { 'a.png': [null, 'Lücke 10,5,8,6'] });
  });

  test('other JSON, and a mask that COCO overrules, are reported and ignored', async () => {
    const problems = [];
    const files = {
      ...annotated(BOX),
      'a_mask.pgm': mask([1, 1, 1, 1]),
      'notes.json': { a: 1 },
      'tasks.json': [],
    };
    assert.deepEqual(await read(files, (message) => problems.push(message)), { 'a.png': [null, BOX_LABEL] });
    assert.match(
      problems.join('\n'),
      /notes.json is not COCO.*\n.*tasks.json is not COCO.*\n.*a_mask.pgm is ignored/,
    );
  });
});

describe('bad input is refused, with the file and the cause', () => {
  const masked = (bytes) => ({ 'a.png': IMAGE, 'a_mask.pgm': bytes });
  const json = (content) => ({ 'a.png': IMAGE, 'result.json': content });
  const runs = (size, counts) => annotated({ segmentation: { size, counts } });
  const clean = coco({ 'a.png': [BOX] });
  for (const [files, message] of [
    [{ 'notes.txt': '' }, /holds no readable images/],
    [masked(pnmFile(greyFrame(20, 15, (x) => 255 * (x === 3)))), /a_mask.pgm is 20x15, and its image 40x30/],
    [masked(mask()), /a_mask.pgm marks no defect/],
    [masked(mask([0, 0, 40, 14], [0, 16, 40, 14])), /a_mask.pgm seems inverted/],
    [masked('no picture'), /Cannot read the image .*a_mask.pgm/],
    [{ 'a.png': IMAGE, 'crack/a_mask.pgm': mask() }, /a_mask.pgm has no image named a beside it/],
    [{ ...masked(mask()), 'a.jpg': IMAGE }, /a_mask.pgm may belong to .*a.jpg or .*a.png/],
    [{ ...masked(mask()), 'a_mask.png': IMAGE }, /a.png has two masks/],
    [json('{"images": ['), /result.json: it is not valid JSON/],
    [json(Buffer.from('\ufeff{}', 'utf16le')), /result.json: it is not UTF-8/],
    [json({ ...clean, images: [clean.images[0], clean.images[0]] }), /result.json: two images have the id 0/],
    [annotated({ bbox: [1, 2, 'wide', 4] }), /result.json: annotations\[0\].bbox\[2\]: expected a number/],
    [annotated({ ...BOX, image_id: 7 }), /result.json: annotation 1 has the image_id 7/],
    [annotated({ ...BOX, category_id: 7 }), /result.json: annotation 1 has the category_id 7/],
    [annotated({ bbox: [] }), /result.json, annotation 1 of .*a.png has no box/],
    [
      annotated({ bbox: [50, 5, 8, 6] }),
      /result.json.*a.png has the box \[50, 5, 8, 6\].*outside the image of 40x30/,
    ],
    [annotated({ bbox: [20, 10, 30, 15] }), /result.json.*a.png has the box \[20, 10, 30, 15\].*outside/],
    [annotated({ segmentation: [[50, 5, 60, 5, 55, 9]] }), /result.json.*a.png has the box \[50, 5, 10, 4\]/],
    [annotated({ bbox: [0.2, 0.3, 0.1, 0.1] }), /result.json.*a.png .*fractions of the image/],
    [annotated(BOX, { width: 80, height: 60 }), /result.json gives .*a.png as 80x60, and the file is 40x30/],
    [runs([40, 30], [5, 5, 1190]), /result.json.*a.png has a mask of 30x40/],
    [runs([30, 40], [5, 5]), /result.json.*a.png has a mask whose counts do not make up/],
    [json(coco({ 'b.png': [BOX] })), /result.json annotates the image b.png, which is not in/],
    [
      { 'x/a.png': IMAGE, 'result.json': coco({ 'a.png': [BOX], 'x/a.png': [] }) },
      /image a.png, which is not in/,
    ],
    [{ 'hole/a.png': IMAGE, 'result.json': coco({ 'crack/a.png': [BOX] }) }, /crack\/a.png, which is not in/],
    [
      { 'x/a.png': IMAGE, 'y/a.png': IMAGE, 'result.json': clean },
      /result.json annotates a.png, which may be/,
    ],
    [json(coco({ 'x/a.png': [BOX], 'y/a.png': [BOX] })), /result.json annotates x\/a.png and y\/a.png, but/],
    [{ ...json(clean), 'old.json': clean }, /Both .*old.json and .*result.json annotate/],
  ])
    test(message.source, () => assert.rejects(read(files), message));
});
