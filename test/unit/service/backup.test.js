import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { readAccounts, setAccount } from '#dist/config/accounts.js';
import { parseConfig } from '#dist/config/load.js';
import { portableConfig } from '#dist/service/portable-config.js';
import { runCli } from '../../support/cli.js';
import { startConsole } from '../../support/console.js';
import { freePort } from '../../support/mosquitto.js';
import { readLog } from '../../support/recording.js';
import { scratchFolder } from '../../support/scratch.js';
import { stationFiles } from '../../support/station-files.js';
import { waitFor } from '../../support/wait.js';

const signed = { by: 'Operator 1', why: 'a test' };

test("a running station's backup gives the same verdicts, marks and history elsewhere, with no secret and a later boot_id", async (t) => {
  const mqtt = { url: `mqtt://127.0.0.1:${await freePort()}`, username: 'line1', password: 'SECRET-1' };
  const { folder, configPath } = await stationFiles({ mqtt, source: { loop: true } }, 0.5);
  rmSync(join(folder, 'frames/3.png'));
  writeFileSync(join(folder, 'recipes/notes.txt'), 'SECRET-2');
  const old = await startConsole(t, configPath);
  const { boot_id, seq } = await waitFor(
    'a kept reject',
    async () => (await old.get('parts?show=reject&kept=on')).parts[0],
  );
  await old.post(`parts/${boot_id}-${seq}/mark`, { kind: 'defect', ...signed });
  await old.post('activate', {
    ...(await old.post('propose', { kind: 'threshold', threshold: 9 })),
    ...signed,
  });
  const { hash } = (await old.get('live')).recipe;
  await waitFor('the new version at work', async () => (await old.get(`parts?recipe=${hash}`)).count > 2);
  const asked = ['history', 'recipes', 'parts?show=marked'];
  const before = await Promise.all(asked.map((path) => old.get(path)));
  await setAccount(join(folder, 'data'), 'Quality', 'engineer', 'SECRET-3!');

  const file = join(scratchFolder(), 'line1.tar.gz');
  assert.equal((await runCli(['backup', '-c', configPath, '-o', file])).code, 0);
  await old.stop();
  assert.doesNotMatch(gunzipSync(readFileSync(file)).toString('latin1'), /SECRET-|argon2/);
  const target = join(scratchFolder(), 'new card');
  assert.match((await runCli(['restore', file, target])).stdout, /MQTT_PASSWORD[^]*locked.*Quality/);
  assert.match((await runCli(['restore', file, target])).stderr, /is not empty/);
  writeFileSync(file, readFileSync(file).subarray(0, 5000));
  assert.match((await runCli(['restore', file, scratchFolder()])).stderr, /Cannot restore/);

  const dataDir = join(target, 'data');
  assert.deepEqual(await readAccounts(dataDir), [{ name: 'Quality', role: 'engineer', hash: null }]);
  rmSync(join(dataDir, 'accounts.json'));
  const settled = ({ records }, count) =>
    records.slice(0, count).map(({ seq, verdict, score, recipe_hash }) => [seq, verdict, score, recipe_hash]);
  const copied = readLog(dataDir);
  assert.deepEqual(settled(copied), settled(readLog(join(folder, 'data')), copied.records.length));
  const restored = await startConsole(t, join(target, 'station.yaml'), {
    env: { ...process.env, MQTT_PASSWORD: 'SECRET-1' },
  });
  assert.deepEqual(await Promise.all(asked.map((path) => restored.get(path))), before);
  const anew = await waitFor('verdicts', () => {
    const records = readLog(dataDir).records.filter((record) => record.boot_id > 10_000);
    return records.length > 2 && records;
  });
  const results = (records) =>
    new Set(
      records
        .filter(({ recipe_hash }) => recipe_hash === hash)
        .map(({ verdict, score }) => `${verdict} ${score}`),
    );
  assert.deepEqual([results(anew), results(anew).size], [results(copied.records), 2]);
});

test('no password stays in the configuration: in a key, an address, a command or a comment', () => {
  const text = `station: a # was SECRET
source: { type: pipe, command: [ffmpeg, -i, 'rtsp://cam:SECRET@10.0.0.9/live'], width: 64, height: 64, format: GREY, fps: 5 }
mqtt:
  url: mqtt://line1:SECRET@broker
  # password: SECRET
console:
  password: SECRET
`;
  const portable = portableConfig(text, parseConfig(text, '/etc/a.yaml'));
  assert.doesNotMatch(JSON.stringify(portable), /SECRET/);
  const { mqtt, console, data_dir } = parseConfig(portable.text, '/new/a.yaml');
  assert.deepEqual(
    [mqtt.url, mqtt.password_env, console.password_env, data_dir, portable.notes.length],
    ['mqtt://line1@broker', 'MQTT_PASSWORD', 'CONSOLE_PASSWORD', '/new/data', 3],
  );
});

test("a password that a camera's command gives by name is hidden, and the rest of the command stays", () => {
  const restored = (command) => {
    const source = { type: 'pipe', command, width: 64, height: 64, format: 'GREY', fps: 5 };
    const text = JSON.stringify({ station: 'a', source });
    const portable = portableConfig(text, parseConfig(text, '/etc/a.yaml'));
    return [parseConfig(portable.text, '/new/a.yaml').source.command, portable.notes.length];
  };
  for (const command of [
    ['gst-launch-1.0', 'rtspsrc', 'user-id=admin', 'user-pw=SECRET', '!', 'fdsink'],
    ['ffmpeg', '-i', 'http://10.0.0.9:88/video.cgi?user=admin&pwd=SECRET&rate=5', '-'],
    ['grab', '--password', 'SECRET', '--api_key=SECRET'],
    ['curl', '-u', 'admin:SECRET', 'http://10.0.0.9/video'],
    ['sh', '-c', 'curl --user "admin:SECRET" http://10.0.0.9/video | ffmpeg -i - -'],
  ])
    assert.deepEqual(restored(command), [command.map((word) => word.replace('SECRET', 'HIDDEN')), 1]);
  assert.deepEqual(restored(['sh', '-c', "grab password='two words' -"])[0][2], 'grab password=HIDDEN -');
  const harmless = ['grab', 'bypass=1', 'passthrough=true', '-u', 'http://a:80/', '-uri=rtsp://a'];
  assert.deepEqual(restored(harmless), [harmless, 0]);
});
