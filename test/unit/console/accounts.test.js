import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { setAccount } from '#dist/config/accounts.js';
import { runCli } from '../../support/cli.js';
import { startConsole } from '../../support/console.js';
import { freePort } from '../../support/mosquitto.js';
import { stationFiles } from '../../support/station-files.js';

const PASSWORD = 'grüne Tür 7';
const signed = { by: 'Somebody else', why: 'a test' };

test('accounts', async (t) => {
  const { folder, configPath, recipe } = await stationFiles({
    modbus: { port: await freePort() },
    console: { port: 0, accounts_only: true },
  });
  const dataDir = join(folder, 'data');
  const { url, get } = await startConsole(t, configPath);
  const ask = async (path, headers, body) => {
    const init = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(`${url}api/${path}`, {
      ...init,
      headers: { ...(body && { 'content-type': 'application/json' }), ...headers },
    });
    return {
      status: response.status,
      cookie: response.headers.get('set-cookie'),
      ...(await response.json()),
    };
  };
  async function signIn(name) {
    const { cookie } = await ask('sign-in', {}, { name, password: PASSWORD });
    assert.match(cookie, /; HttpOnly.*; SameSite=Strict/);
    return (path, body) => ask(path, { cookie: cookie.split(';')[0] }, body);
  }

  await t.test(
    'accounts_only admits nobody until the command adds one, whose password is not stored',
    async () => {
      assert.match((await get('live')).message, /no account yet/);
      const main = fileURLToPath(import.meta.resolve('#dist/cli/main.js'));
      const add = (input) =>
        spawnSync(
          process.execPath,
          [main, 'account', 'add', 'Shift A', '--role', 'operator', '-c', configPath],
          { input, encoding: 'utf8' },
        );
      assert.match(add('short\n').stderr, /at least 8 characters/);
      assert.equal(add(`${PASSWORD}\r\n`).status, 0);
      const path = join(dataDir, 'accounts.json');
      assert.deepEqual(
        [statSync(path).mode & 0o777, readFileSync(path, 'utf8').includes(PASSWORD)],
        [0o600, false],
      );
      await setAccount(dataDir, 'Quality', 'engineer', PASSWORD);
      assert.match(
        (await runCli(['account', 'list', '-c', configPath])).stdout,
        /Shift A +operator +set\nQuality +engineer/,
      );
      for (const path of ['api/live', 'api/parts.csv', 'api/report.html', 'metrics', '%61pi/live'])
        assert.equal((await fetch(url + path)).status, 401, path);
      assert.equal((await fetch(url)).status, 200);
    },
  );

  await t.test(
    "an operator cannot do an engineer's work, also with an engineer's trial, and the log has the true name",
    async () => {
      const [operator, engineer] = [await signIn('shift a'), await signIn('Quality')];
      const lower = { kind: 'threshold', threshold: recipe.model.threshold / 2 };
      const { id } = await engineer('propose', lower);
      const switching = await operator('propose', { kind: 'stored', name: 'weave' });
      const forbidden = [
        ...['start', 'cancel', 'area', 'record', 'stop', 'stop-learning', 'discard', 'drop', 'train'].map(
          (name) => [`teaching/${name}`, signed],
        ),
        ...[
          lower,
          ...['learn', 'defects', 'back'].map((kind) => ({ kind })),
          { kind: 'taught', name: 'a' },
          { kind: 'stored', name: 'weave', version: 1 },
        ].map((change) => ['propose', change]),
        ['activate', { id, ...signed }],
        ['activate', { id: switching.id, override: true, ...signed }],
        ['sampling/start', { form: 'qualification', ...signed }],
      ];
      for (const [path, body] of forbidden)
        assert.equal((await operator(path, body)).status, 403, path + JSON.stringify(body));
      assert.equal((await operator('activate', { id: switching.id, ...signed })).status, 200);
      await engineer('sampling/start', { form: 'qualification', why: 'a test' });
      assert.equal((await operator('sampling/cancel', signed)).status, 403);
      await engineer('sampling/cancel', signed);
      await engineer('tuning');
      assert.deepEqual(
        (await operator('history')).changes.map(({ by }) => by),
        ['console:Quality', 'console:Quality', 'console:Shift A'],
      );

      await setAccount(dataDir, 'Shift A', 'operator', 'another password');
      await engineer('sign-out', {});
      assert.deepEqual([(await operator('live')).sign_in, (await engineer('live')).sign_in], [true, true]);
    },
  );

  await t.test(
    'a program gives an account as basic authentication, guesses are limited, and a damaged file opens nothing',
    async () => {
      const basic = (password) =>
        ask('live', { authorization: `Basic ${Buffer.from(`Quality:${password}`).toString('base64')}` });
      assert.equal((await basic(PASSWORD)).status, 200);
      const statuses = [];
      for (const guess of 'abcdef')
        statuses.push((await ask('sign-in', {}, { name: 'Quality', password: guess })).status);
      assert.deepEqual([...statuses, (await basic(PASSWORD)).status], [401, 401, 401, 401, 401, 429, 429]);
      writeFileSync(join(dataDir, 'accounts.json'), '{');
      assert.match((await get('live')).message, /accounts.json is unreadable/);
    },
  );
});
