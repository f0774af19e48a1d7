import assert from 'node:assert/strict';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runCli } from '../../support/cli.js';
import { surface, writeFrames } from '../../support/frames.js';
import { scratchFolder } from '../../support/scratch.js';
import { QUICK } from '../../support/training.js';

test('train records from the configured camera, and never into a folder that holds something', async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, 'line1.yaml'),
    'station: line1\nsource: { type: folder, path: camera, loop: true }\n',
  );
  const record = () =>
    runCli(['train', '--config', 'line1.yaml', '--frames', '12', '-o', 'a.recipe', ...QUICK], { cwd });
  assert.match((await record()).stderr, /Cannot record: .*camera/);
  assert.ok(!existsSync(join(cwd, 'a.recipe')));

  await writeFrames(join(cwd, 'camera'), 30, surface);
  const { code, stderr } = await record();
  assert.equal(code, 0, stderr);
  assert.equal(readdirSync(join(cwd, 'a.recipe.frames')).length, 12);
  assert.equal((await runCli(['inspect', '--recipe', 'a.recipe', 'a.recipe.frames/1.png'], { cwd })).code, 0);
  assert.match((await record()).stderr, /is not empty/);
});
