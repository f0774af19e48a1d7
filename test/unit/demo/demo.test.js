import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { runCli, startCli } from '../../support/cli.js';
import { scratchFolder } from '../../support/scratch.js';

test('the demo ejects every defective part, passes good ones, and leaves nothing behind', async () => {
  const TMPDIR = scratchFolder();
  const { code, stdout, stderr } = await runCli(['demo', '--parts', '30', '--fps', '20'], {
    env: { ...process.env, TMPDIR },
  });
  assert.equal(code, 0, stderr);
  assert.match(stdout, /defective +6: 6 ejected, 0 missed/);
  assert.match(stdout, /good +24: 24 passed, 0 ejected\n.*for an error or a late verdict: 0/);
  for (const material of ['weave', 'granite', 'wood']) {
    const lines = stdout.split('\n').filter((line) => line.includes(` ${material} `));
    const found = lines
      .map((line) => /EJECT.* at (\d+),(\d+) +truth: \w+ at (\d+),(\d+)$/.exec(line))
      .filter(Boolean);
    assert.deepEqual([lines.length, found.length], [10, 2], material);
    for (const [line, x, y, trueX, trueY] of found) assert.ok(Math.hypot(x - trueX, y - trueY) < 48, line);
  }
  assert.deepEqual(readdirSync(TMPDIR), []);
});

test('Ctrl-C during training ends the demo cleanly', async (t) => {
  const TMPDIR = scratchFolder();
  const demo = startCli(t, ['demo'], { env: { ...process.env, TMPDIR } });
  await demo.said(/Learning/);
  assert.equal((await demo.stop('SIGINT')).code, 0);
  assert.deepEqual(readdirSync(TMPDIR), []);
});
