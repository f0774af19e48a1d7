// SCREENSHOTS=DIR also saves every view.
import assert from 'node:assert/strict';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setAccount } from '#dist/config/accounts.js';
import { scanModbus } from '#dist/demo/modbus-gateway.js';
import { encodePng } from '#dist/imaging/files/png.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { withThreshold } from '#dist/inspection/training/tune.js';
import { writeRecipe } from '#dist/recipes/recipe.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { openPage, startConsole } from '../support/console.js';
import { freePort, startMosquitto } from '../support/mosquitto.js';
import { readLog } from '../support/recording.js';
import { stationFiles } from '../support/station-files.js';
import { subscribe } from '../support/subscriber.js';
import { waitFor } from '../support/wait.js';

const PASSWORD = 'a long password';
const BASIC = { authorization: `Basic ${Buffer.from(`Quality:${PASSWORD}`).toString('base64')}` };

/** Good parts, a crack, and a faint spot that the recipe is too dull for, but would catch at `keenThreshold`. */
async function material(files) {
  const { weave, cracked, recipe, recipePath } = files;
  const faint = weave(110);
  paintSpot(faint, { x: 200, y: 90, radiusPx: 6, contrast: -0.4 });
  const { score } = new Inspector(recipe.model).inspect(faint);
  await writeRecipe(recipePath, { ...withThreshold(recipe.model, 1.2 * score), mmPerPx: 0.5 });
  return { good: [111, 112, 113].map(weave), cracked, faint, keenThreshold: recipe.model.threshold };
}

test('a quality engineer runs in shadow, finds a miss, tunes, qualifies and goes live; an operator checks and reports', async (t) => {
  const broker = await startMosquitto(t);
  const heard = await subscribe(t, broker.url, 'line1');
  const [modbusPort, port] = [await freePort(), await freePort()];
  const settings = {
    mode: 'triggered',
    shadow: true,
    source: { loop: true },
    mqtt: { url: broker.url },
    modbus: { port: modbusPort },
    console: { port },
  };
  const files = await stationFiles(settings);
  const { folder, configPath } = files;
  const dataDir = join(folder, 'data');
  const { good, cracked, faint, keenThreshold } = await material(files);
  for (const number of [2, 3]) rmSync(join(folder, `frames/${number}.png`));
  await setAccount(dataDir, 'Quality', 'engineer', PASSWORD);
  await setAccount(dataDir, 'Shift A', 'operator', PASSWORD);
  let daemon = await startConsole(t, configPath);
  const overModbus = [];
  let plcState;
  const plc = scanModbus({
    port: modbusPort,
    scanMs: 20,
    onVerdict: (payload) => overModbus.push(payload),
    onState: (state) => (plcState = state),
  });
  t.after(() => plc.stop());

  const live = async () => (await fetch(`${daemon.url}api/live?px=320`, { headers: BASIC })).json();
  /** An unreadable file comes first, and shows when the camera has left the last part. */
  async function show(frame) {
    for (const [bytes, fault] of [
      ['none', 'corrupt_frame'],
      [await encodePng(frame), null],
    ]) {
      writeFileSync(join(folder, 'next'), bytes);
      renameSync(join(folder, 'next'), join(folder, 'frames/1.png'));
      await waitFor('the camera', async () => (await live()).health.camera === fault);
    }
  }
  const logged = (id) => waitFor(`part ${id}`, () => readLog(dataDir, { part: id }).records[0]);
  const run = (id) => heard.send('trigger', id).then(() => logged(id));

  const { page, press, open, sees, activate, snap, complaints } = await openPage(t);
  async function signIn(name) {
    await page.getByLabel('Name', { exact: true }).fill(name);
    await page.getByLabel('Password').fill(PASSWORD);
    await press('Sign in');
    await sees(`Sign out ${name}`);
  }
  let samples = 0;
  async function take(sample, known, frame) {
    await show(frame);
    await page.getByLabel('Sample', { exact: true }).fill(sample);
    await page.getByLabel('Known to be').selectOption(known);
    await press('Take');
    await sees(`Waiting for 1 trigger of ${sample}`);
    assert.equal((await run(`S${++samples}`)).reason, 'sample');
  }
  async function finish(form) {
    await press('Finish…');
    await press(`Finish the ${form}`);
    await sees('Run known samples');
  }
  async function printable(link, name) {
    const back = page.url();
    await page.goto(
      new URL(await page.getByRole('link', { name: link }).getAttribute('href'), daemon.url).href,
    );
    await snap(name);
    const text = await page.locator('body').innerText();
    await page.goto(back);
    return text;
  }

  await t.test(
    'in shadow mode everything is logged with its picture, and no PLC gets a verdict',
    async () => {
      await page.goto(daemon.url);
      await snap('sign-in');
      await signIn('Quality');
      await sees('Shadow mode');
      for (const [id, frame] of Object.entries({ '007': good[0], A2: good[1], A3: cracked, A4: faint }))
        await show(frame).then(() => run(id));
      await waitFor('the PLC', () => plcState === 'ready');
      plc.trigger('P5');
      await logged('5');
      await sees('Would pass');
      await snap('shadow');
      await waitFor('every picture', () => readLog(dataDir, { kept: true }).records.length === 5);
      assert.deepEqual(
        [heard.verdict, heard.reject, overModbus, heard.state.at(-1).shadow],
        [[], [], [], true],
      );
    },
  );

  await t.test(
    "the inspectors' results show the miss, a click from its picture, and it is marked",
    async () => {
      await open('Agreement');
      await page.getByLabel('A line for each part').fill('A4, defective\nA9, good');
      await page.getByLabel('Or a CSV file').setInputFiles({
        name: 'a.csv',
        mimeType: 'text/csv',
        buffer: Buffer.from('\ufeffpart_id;result\r\n007;ok\r\nA2;ok\r\nA3;nok\r\n'),
      });
      await press('Add results');
      for (const name of [
        /^Caught 1 50.0% of 2; .* 1.3% to 98.7%/,
        /^Missed 1 /,
        /^Falsely rejected 0 0.0% of 2/,
      ])
        await page.getByRole('button', { name }).waitFor();
      await sees('no verdict for 1 id, such as A9');
      await snap('agreement');
      await press(/A4 ·/);
      await page.getByRole('dialog').getByLabel('Why').fill('Found by hand');
      await press('Mark true defect');
      await sees('marked by Quality');
      await press('Close');

      await open('Review');
      await page.getByLabel('Part id').fill('007');
      await sees(/^1 part$/);
      await open('Live');
      await open('Review');
      await page.getByLabel('Separator').selectOption('semicolon');
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('link', { name: 'Export 1 as CSV' }).click(),
      ]);
      assert.match(readFileSync(await download.path(), 'utf8'), /;"=""007""";/);
      await snap('search');
    },
  );

  await t.test('the tuning page shows what a threshold catches', async () => {
    await open('Tune');
    const caught = (text) =>
      page.locator('.facts div', { hasText: 'Known defects caught' }).getByText(text).waitFor();
    await caught('0 of 1');
    await press('Learn from 1 true defect');
    await sees(/It catches \d of 1 known defect/);
    await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
    await page.getByRole('slider').press('Home');
    await caught('1 of 1');
    await page.getByLabel('Threshold', { exact: true }).fill(keenThreshold.toFixed(2));
    await page.keyboard.press('Tab');
    await page.getByRole('img', { name: 'A painted crack' }).first().waitFor();
    await snap('tune');
    await press('Try this threshold');
    await sees('It catches 1 of 1 known defect.');
    await activate('It missed A4');
  });

  await t.test(
    'a qualification takes samples past the camera and from files, and gives one page',
    async () => {
      await open('Qualify');
      await page.getByLabel('Why').fill('Before going live');
      await press('Start a qualification');
      for (const frame of [faint, faint]) await take('Spot', 'defective', frame);
      const pictures = await Promise.all(
        good.map(async (frame, index) => ({
          name: `good${index}.png`,
          mimeType: 'image/png',
          buffer: await encodePng(frame),
        })),
      );
      await page.getByLabel('Or pictures from files').setInputFiles(pictures);
      await press('Add files');
      await sees('5 pictures so far');
      await snap('sampling');
      await finish('qualification');
      const text = await printable('Qualification 1', 'qualification-report');
      assert.match(
        text,
        new RegExp(
          `${(await live()).recipe.hash}.*Run by Quality[^]*passed[^]*Misses\\s+0 of 1[^]*False rejects\\s+0 of 3[^]*Repeatability\\s+1 of 1[^]*Detection limits[^]* mm`,
        ),
      );
    },
  );

  const restart = async () => {
    await daemon.stop();
    daemon = await startConsole(t, configPath);
    await signIn('Shift A');
  };
  await t.test('live, a failed check is a fault, over a restart too, until one passes', async () => {
    writeFileSync(configPath, readFileSync(configPath, 'utf8').replace('shadow: true', 'shadow: false'));
    await restart();
    assert.deepEqual(
      await page
        .getByRole('navigation')
        .getByRole('link', { name: /Teach|Tune/ })
        .count(),
      0,
    );
    await open('Qualify');
    await press('Start a check');
    await take('Crack', 'defective', good[0]);
    await finish('check');
    await restart();
    await sees('The last check with known samples failed');
    await snap('check-failed');
    assert.equal((await heard.trigger()).reason, 'check_failed');
    await press('Start a check');
    await take('Good', 'good', good[0]);
    await take('Crack', 'defective', cracked);
    await finish('check');
    const reject = await heard.trigger();
    assert.deepEqual([reject.verdict, reject.defect_width_mm], ['reject', reject.defect_width / 2]);
    await show(good[2]);
    assert.equal((await heard.trigger()).ok, true);
  });

  await t.test("the shift's report leaves the samples out", async () => {
    await open('Reports');
    await page.locator('.facts div', { hasText: /^Parts8$/ }).waitFor();
    await snap('reports');
    assert.match(
      await printable('Open the full report', 'shift-report'),
      /besides 5 samples[^]*shadow mode[^]*check failed[^]*It missed A4/,
    );
  });

  await t.test(
    'a slow link is no lost one, and without its broker the station shows no pass, on any page',
    async () => {
      await open('Live');
      const verdict = page.getByRole('region', { name: 'Verdict' });
      const network = await page.context().newCDPSession(page);
      const largest = await page.waitForResponse(/live\?px=1280/);
      // The answer then counts as slow, but comes before the page gives up, whatever size the picture has.
      const bytesPerS = (await largest.request().sizes()).responseBodySize / 0.7;
      await network.send('Network.emulateNetworkConditions', {
        offline: false,
        latency: 20,
        downloadThroughput: bytesPerS,
        uploadThroughput: bytesPerS,
      });
      await page.waitForResponse((response) => /live\?px=(320|640)/.test(response.url()));
      await verdict.getByText('✓ pass').waitFor();
      const { counts } = await live();
      await broker.stop();
      await verdict.getByText('Cut off').waitFor();
      await snap('cut-off');
      plc.trigger('P6');
      await logged('6');
      await waitFor('the count', async () => (await live()).counts.undelivered === 1);
      assert.equal((await live()).counts.pass, counts.pass);
      await open('Recipes');
      await page.getByRole('alert').getByText('Verdicts do not reach the line').waitFor();
      assert.deepEqual(complaints, []);
    },
  );
});
