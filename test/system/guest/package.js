// The first-station guide, by its own commands, on a machine that has neither Node nor a compiler.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonLines } from '../../support/cli.js';
import { requireGuest, shell, v4l2Ctl } from '../../support/guest.js';
import { startMosquitto } from '../../support/mosquitto.js';
import { subscribe } from '../../support/subscriber.js';
import { waitFor } from '../../support/wait.js';

requireGuest();
const [deb] = process.argv.slice(2);
const GOLDEN = join(import.meta.dirname, '../../golden/1');
const GUIDE = readFileSync(join(import.meta.dirname, '../../../docs/first-station.md'), 'utf8');
const PASSWORD = 'a long password';
/** Among vivid's test patterns. */
const NOISE = 21;

/** The guide's command that begins so. The guest has no sudo. */
function fromGuide(start) {
  const line = GUIDE.split('\n').find((one) => one.startsWith(start));
  return line
    .replace('sudo -u flawline', 'setpriv --reuid=flawline --regid=flawline --init-groups')
    .replace('sudo ', '')
    .replace('arm64', 'amd64');
}

const show = (name, property) => shell(`systemctl show flawline@${name} --value -p ${property}`);
const install = () => shell(`cd /run/download; ${fromGuide('sudo dpkg')}`);
const checksums = () => shell('find /etc/flawline /var/lib/flawline -type f | sort | xargs md5sum');

/** Runs a command on a terminal, and answers each question as it comes. */
async function converse(t, command, answers) {
  const child = spawn('script', ['--quiet', '--return', '--command', command, '/dev/null']);
  const ended = once(child, 'close');
  t.after(() => child.kill('SIGKILL'));
  let [said, read] = ['', 0];
  child.stdout.on('data', (text) => (said += text));
  for (const [question, answer] of answers) {
    await waitFor(
      () => `${question} in:\n${said}`,
      () => said.includes(question, read),
    );
    read = said.length;
    child.stdin.write(`${answer}\r`);
  }
  const [code] = await ended;
  return { code, said };
}

async function api(path, body) {
  const headers = {
    authorization: `Basic ${btoa(`Quality:${PASSWORD}`)}`,
    'content-type': 'application/json',
  };
  const response = await fetch(`http://127.0.0.1:8080/api/${path}`, {
    headers,
    method: body ? 'POST' : 'GET',
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  assert.ok(response.ok, answer.message);
  return answer;
}

async function teachingWhen(isDone) {
  for (; ; await sleep(5000)) {
    const { teaching } = await api('live');
    assert.equal(teaching.problem, null);
    if (isDone(teaching)) return;
  }
}

before(async () => {
  // The guest has no udev to do the last.
  await shell(
    `for tool in node npm cc gcc c++ g++ make; do while path=$(command -v $tool); do rm "$path"; hash -r; done; done
     mkdir /run/download; ln -s "$1" "/run/download/$2"
     chgrp video /dev/video0; chmod 660 /dev/video0`,
    deb,
    basename(deb),
  );
  await v4l2Ctl('/dev/video0', '--set-ctrl', `test_pattern=${NOISE},osd_text_mode=2`);
  // The guest is a dozen times slower than a real machine.
  mkdirSync('/run/systemd/system/flawline@.service.d', { recursive: true });
  writeFileSync(
    '/run/systemd/system/flawline@.service.d/guest.conf',
    '[Service]\nTimeoutStartSec=180\nTimeoutStopSec=90\nWatchdogSec=120\nNice=0\n',
  );
});

test('the package installs with what the machine has', async () => {
  assert.match(await install(), /sudo flawline setup/);
  assert.match(
    await shell('id flawline; systemctl cat flawline@.service'),
    /\(video\)[^]*ExecStart="\/usr\/lib\/flawline\/node"/,
  );
});

test('setup takes it to the console, where it is taught, and then it rejects', async (t) => {
  const heard = await subscribe(t, (await startMosquitto(t, 1883)).url, 'line1');
  const { code, said } = await converse(t, fromGuide('sudo flawline setup'), [
    ['name [line1]', ''],
    ['Camera [/dev/video0]', ''],
    ['Size [640x480]', '99'],
    ['Size [640x480]', '320 x 180'],
    ['format [YUYV]', 'grey'],
    ['PLC [mqtt]', '1'],
    ['address [mqtt', ''],
    ['User at', ''],
    ["engineer's name", 'Quality'],
    ['Password:', PASSWORD],
    ['Again:', PASSWORD],
    ['console [local]', ''],
  ]);
  assert.match(
    said,
    /"99" is not one of[^]*ok +camera +320x180, grey[^]*ok +broker[^]*http:\/\/127.0.0.1:8080\//,
  );
  assert.deepEqual(
    [code, said.includes(PASSWORD), await show('line1', 'UnitFileState')],
    [0, false, 'enabled'],
    said,
  );
  await shell(
    `sed -i 's/^  format:.*/&\\n  fps: 1/; $a deadline_ms: 20000' /etc/flawline/line1.yaml; systemctl restart flawline@line1`,
  );

  const why = 'The first recipe';
  await api('teaching/start', { why });
  await api('teaching/record', { kind: 'good', count: 20 });
  await teachingWhen(({ recording }) => !recording);
  await api('teaching/train', { rate: 0.002, methodOptions: { steps: '20' } });
  await teachingWhen(({ taught }) => taught);
  await api('activate', { id: (await api('propose', { kind: 'taught', name: 'noise' })).id, why });
  await heard.first('verdict', ({ ok }) => ok);
  // This draws a thin line down the picture.
  await v4l2Ctl('/dev/video0', '--set-ctrl', 'insert_sav_code_in_image=1');
  const { part_id } = await heard.first('reject', ({ verdict }) => verdict === 'reject');
  await shell('systemctl stop flawline@line1');
  assert.match(await shell(fromGuide('sudo -u flawline flawline audit')), /reject/);
  assert.match(
    await shell(`flawline audit list -c /etc/flawline/line1.yaml --json --part ${part_id}`),
    /"verdict":"reject"/,
  );
});

test('an upgrade restarts only what runs, and keeps the stored files of a release', async () => {
  await shell(
    `flawline service install old; cp -r "$1"/* /var/lib/flawline/old; chown -R flawline: /var/lib/flawline/old
     sed -i '$a recipe: weave' /etc/flawline/old.yaml`,
    GOLDEN,
  );
  await shell("sed -i 's/video0/video9/' /etc/flawline/old.yaml; systemctl start flawline@old");
  const [pid, configs] = [await show('old', 'MainPID'), await shell('cat /etc/flawline/*')];
  assert.match(await install(), /Unpacking flawline \(.*\) over/);
  assert.notEqual(await show('old', 'MainPID'), pid);
  assert.deepEqual(
    [
      await show('old', 'ActiveState'),
      await show('line1', 'ActiveState'),
      await shell('cat /etc/flawline/*'),
    ],
    ['active', 'inactive', configs],
  );
  const key = ({ boot_id, seq, verdict, kind }) => [boot_id, seq, verdict, kind];
  const expected = jsonLines(readFileSync(join(GOLDEN, 'expected/audit-list.jsonl'), 'utf8'));
  const log = jsonLines(await shell('flawline audit list -c /etc/flawline/old.yaml --json --events'));
  assert.deepEqual(log.slice(0, expected.length).map(key), expected.map(key));
  await shell(
    'diff -r "$1/recipes" /var/lib/flawline/old/recipes; diff -r "$1/data/marks" /var/lib/flawline/old/data/marks',
    GOLDEN,
  );
});

test('removing it stops the stations, and even a purge leaves the data', async () => {
  await shell('dpkg --remove flawline');
  assert.deepEqual(
    [
      await show('old', 'ActiveState'),
      existsSync('/usr/lib/flawline'),
      existsSync('/etc/systemd/system/flawline@.service'),
    ],
    ['inactive', false, false],
  );
  const before = await checksums();
  for (const name of [
    'line1.yaml',
    'noise.recipe',
    'accounts.json',
    'line1/data/audit.db',
    'old/data/audit.db',
  ])
    assert.ok(before.includes(name), name);
  await shell('dpkg --purge flawline');
  assert.equal(await checksums(), before);
});
