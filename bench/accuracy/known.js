// The sections in which a recipe learns from real defects, or from a false reject.
import { basename } from 'node:path';
import { regionsOf } from '#dist/imaging/cover.js';
import { readMask } from '#dist/imaging/files/mask.js';
import { readImage } from '#dist/imaging/files/read.js';
import { lostSensitivity } from '#dist/inspection/painted/comparison.js';
import { spread } from '#dist/inspection/statistics/summary.js';
import { acceptFrames, learnDefects } from '#dist/inspection/training/revise.js';
import { train } from '#dist/inspection/training/train.js';
import { rank } from '#dist/quality/evaluation/evaluate.js';
import { formatPercent } from '#dist/quality/evaluation/summary.js';
import { atLeast, atMost } from '../targets.js';
import { caughtOf, ELEVEN_SETS, mean, pooledRejects, unmasked } from './surfaces.js';

const KNOWN_DEFECTS = 10;
const MASKED_SETS = ELEVEN_SETS.filter((set) => set !== 'solar-poly');
/** Misses are compared at each of these false-reject rates, and averaged. */
const EQUAL_RATES = [0, 0.01, 0.02, 0.03, 0.04, 0.05];

/** Sorts pictures of one piece next to each other, so that no piece is both shown and tested. */
function pieceOf(set, path) {
  const name = basename(path);
  if (set === 'magnet') return name.match(/\d+/g).at(-1).padStart(9, '0');
  return set === 'ball-screw' ? name.split('_').slice(2, 4).join() : name;
}

/** Ten boxed defects from the first third of each kind, and the images of the other two thirds with the good ones. */
async function splitDefects(surfaces, set, isShown = () => true) {
  const tests = await surfaces.tests(set);
  const kinds = [...new Set(tests.filter(({ defective }) => defective).map(({ label }) => label))];
  const firstThird = kinds.flatMap((kind) => {
    const ofKind = tests.filter(({ label }) => label === kind);
    ofKind.sort((a, b) => pieceOf(set, a.path).localeCompare(pieceOf(set, b.path)));
    return ofKind.slice(0, Math.floor(ofKind.length / 3));
  });
  const shown = spread(firstThird.filter(isShown), KNOWN_DEFECTS);
  const labels = [];
  for (const { maskPath, label } of shown) {
    const mask = await readMask(maskPath);
    labels.push(regionsOf(mask.defective, mask).map(({ box }) => ({ box, class: label })));
  }
  return {
    defects: { names: shown.map(({ path }) => path), read: (index) => readImage(shown[index].path), labels },
    others: unmasked(tests.filter((test) => !firstThird.includes(test))),
    kinds,
  };
}

function missedAtEqualRates({ images }, counts = () => true) {
  const good = images.filter(({ defective }) => !defective).map(rank);
  const bad = images.filter((image) => image.defective && counts(image)).map(rank);
  // A good image that a check of the whole frame stops is rejected at every threshold.
  const sorted = good.filter(Number.isFinite).sort((a, b) => b - a);
  const missedAt = (rate) =>
    bad.filter((score) => score <= sorted[Math.round(rate * sorted.length)]).length / bad.length;
  return mean(EQUAL_RATES.map(missedAt));
}

export async function known(surfaces) {
  const results = { none: [], train: [], tune: [] };
  for (const set of MASKED_SETS) {
    const { defects, others } = await splitDefects(surfaces, set);
    const plain = await surfaces.model(set);
    const models = {
      none: plain,
      train: (await train(await surfaces.goodFrames(set), { defects })).model,
      tune: (await learnDefects(plain, defects)).model,
    };
    for (const [way, model] of Object.entries(models)) results[way].push(await surfaces.judge(model, others));
  }
  const row = (title, values, all = mean(values)) => [title, ...[...values, all].map(formatPercent)];
  const missed = (way) => results[way].map((one) => missedAtEqualRates(one));
  const fall = (way) => 1 - mean(missed(way)) / mean(missed('none'));
  return {
    table: [
      ['ten boxed defects, learnt by', ...MASKED_SETS, 'all'],
      ...Object.entries(results).flatMap(([way, evaluations]) => [
        row(
          `${way}: good rejected`,
          evaluations.map((one) => one.falseRejects.rate),
          pooledRejects(evaluations),
        ),
        row(`${way}: caught`, evaluations.map(caughtOf)),
        row(`${way}: missed at equal false rejects`, missed(way)),
      ]),
    ],
    targets: [
      atLeast('fall in misses with ten boxed defects', fall('train'), 0.5, formatPercent),
      atLeast('the same, learnt by a finished recipe', fall('tune'), 0.2, formatPercent),
    ],
  };
}

/** On each set with several kinds of defect, only the most common kind is shown. */
export async function unshown(surfaces) {
  const rows = [];
  for (const set of MASKED_SETS) {
    const tests = await surfaces.tests(set);
    const { kinds } = await splitDefects(surfaces, set);
    if (kinds.length < 2) continue;
    const count = (kind) => tests.filter(({ label }) => label === kind).length;
    const [shown] = kinds.sort((a, b) => count(b) - count(a));
    const { defects } = await splitDefects(surfaces, set, ({ label }) => label === shown);
    const others = unmasked(tests.filter(({ label }) => label !== shown));
    const models = [
      await surfaces.model(set),
      (await train(await surfaces.goodFrames(set), { defects })).model,
    ];
    const caught = [];
    for (const model of models) caught.push(caughtOf(await surfaces.judge(model, others)));
    rows.push([`${set}, shown ${shown}`, ...caught]);
  }
  const [before, after] = [1, 2].map((column) => mean(rows.map((row) => row[column])));
  return {
    table: [
      ['other kinds caught', 'before', 'after'],
      ...rows.map(([title, ...caught]) => [title, ...caught.map(formatPercent)]),
    ],
    targets: [atLeast('kinds that were not shown, caught', after, before, formatPercent)],
  };
}

/** Each recipe that rejects a good image for a defect learns the worst one. */
export async function label(surfaces) {
  const rows = [];
  for (const set of ELEVEN_SETS) {
    const [before] = await surfaces.evaluateSets([set]);
    const rejected = before.images.filter(({ defective, reason }) => !defective && reason === 'defect');
    const worst = rejected.sort((a, b) => b.score - a.score).at(0);
    if (!worst) continue;
    const frames = {
      names: [worst.path],
      read: () => readImage(worst.path),
    };
    const model = await acceptFrames(await surfaces.model(set), frames);
    const after = await surfaces.judge(model, unmasked(before.images));
    rows.push({
      set,
      before,
      after,
      painted: await lostSensitivity(await surfaces.model(set), model, frames),
    });
  }
  const lost = Math.max(0, ...rows.map(({ before, after }) => 1 - caughtOf(after) / caughtOf(before)));
  return {
    table: [
      [
        'the worst false reject is learnt',
        'caught before',
        'after',
        'good rejected before',
        'after',
        'fall of painted scores',
      ],
      ...rows.map(({ set, before, after, painted }) => [
        set,
        ...[before, after].map((one) => formatPercent(caughtOf(one))),
        ...[before, after].map((one) => `${one.falseRejects.count}/${one.falseRejects.total}`),
        formatPercent(painted),
      ]),
    ],
    targets: [atMost('catches lost by one label, at worst', lost, 0.25, formatPercent)],
  };
}
