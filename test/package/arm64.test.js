// The arm64 package under qemu-user, with glibc 2.28 from the compiler's own system root.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { paintCrack } from '#dist/simulator/surfaces.js';
import { GCC_VERSION } from '../../packaging/tools.js';
import { jsonLines, runCli } from '../support/cli.js';
import { surface, writeFrames } from '../support/frames.js';
import { packageFor, RELEASE } from '../support/packages.js';
import { scratchFolder } from '../support/scratch.js';
import { QUICK } from '../support/training.js';

const GOLDEN = join(import.meta.dirname, '../golden/1');
const GCC = join(RELEASE, `work/gcc-${GCC_VERSION}-linux-aarch64`);
const TRIPLET = 'aarch64-conda-linux-gnu';
const root = scratchFolder();
const [node, preload] = [join(root, 'node'), join(root, 'preload.cjs')];
execFileSync('dpkg-deb', ['--extract', packageFor('arm64'), root]);
writeFileSync(
  node,
  `#!/bin/sh\nexec qemu-aarch64 -cpu cortex-a72 -L ${GCC}/${TRIPLET}/sysroot -E LD_LIBRARY_PATH=${GCC}/lib/gcc/${TRIPLET}/${GCC_VERSION} ${root}/usr/lib/flawline/node --require ${preload} "$@"\n`,
  { mode: 0o755 },
);
// The station's child processes must go through the emulator too.
writeFileSync(preload, `process.execPath = ${JSON.stringify(node)};`);

const onArm = (...args) =>
  promisify(execFile)(node, [join(root, 'usr/lib/flawline/dist/cli/main.js'), ...args], { cwd: root }).catch(
    (error) => error,
  );

test('it runs on glibc 2.28', () => {
  const script = '`${process.arch} ${process.report.getReport().header.glibcVersionRuntime}`';
  assert.equal(execFileSync(node, ['-p', script], { encoding: 'utf8' }), 'arm64 2.28\n');
});

test('the golden recipes give the same results as on x86-64, to the last digit', async () => {
  for (const name of readdirSync(join(GOLDEN, 'recipes')).filter((file) => file.endsWith('.recipe'))) {
    const expected = jsonLines(
      readFileSync(join(GOLDEN, 'expected', name.replace('.recipe', '.jsonl')), 'utf8'),
    );
    const args = [
      'inspect',
      '--json',
      '--recipe',
      join(GOLDEN, 'recipes', name),
      ...expected.map(({ file }) => join(GOLDEN, file)),
    ];
    const [arm, own] = (await Promise.all([onArm(...args), runCli(args)])).map(({ stdout }) =>
      jsonLines(stdout),
    );
    assert.deepEqual(arm, own, name);
    assert.deepEqual(...[arm, expected].map((lines) => lines.map(({ verdict }) => verdict)));
  }
});

test('it trains, and then finds a crack', async () => {
  await writeFrames(join(root, 'good'), 20, surface);
  const [good, cracked] = [surface(100), surface(101)];
  paintCrack(cracked, { x: 120, y: 90, angleDeg: 30, lengthPx: 100, widthPx: 2 });
  await writeFrames(join(root, 'parts'), 2, (index) => [good, cracked][index]);
  const trained = await onArm('train', 'good', '-o', 'weave.recipe', ...QUICK);
  assert.equal(trained.code, undefined, trained.stderr);
  const { stdout } = await onArm('inspect', '--json', '--recipe', 'weave.recipe', 'parts');
  assert.deepEqual(
    jsonLines(stdout).map(({ verdict }) => verdict),
    ['pass', 'reject'],
  );
});

test('it runs the demo', async () => {
  const { code, stdout, stderr } = await onArm('demo', '--parts', '20');
  assert.equal(code, undefined, stdout + stderr);
  assert.match(stdout, /EJECT.*truth: \w+ at/);
  assert.match(stdout, /\bpass\b/i);
});
