import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ajv } from 'ajv';
import { parse, stringify } from 'yaml';
import { configJsonSchema } from '#dist/config/json-schema.js';
import { loadConfig, parseConfig } from '#dist/config/load.js';

const ROOT = join(import.meta.dirname, '../../..');
const FOLDER = join(ROOT, 'config');
const CAMERA = { type: 'v4l2', device: '/dev/video0', width: 640, height: 480, format: 'GREY' };
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

const shipped = JSON.parse(read('config/flawline.schema.json'));
const validate = new Ajv({ strictTypes: true, allowUnionTypes: true, validateFormats: false }).compile(
  shipped,
);

function check(text, where) {
  parseConfig(text, where);
  assert.ok(validate(parse(text)), `${where}: ${JSON.stringify(validate.errors)}`);
}

/** A fragment's keys are those of the whole file or, failing that, of a camera. */
function completed(fragment) {
  const ofCamera = Object.keys(fragment).every((key) => !(key in shipped.properties));
  const source = ofCamera ? fragment : fragment.source;
  return {
    station: 'line1',
    ...(ofCamera ? {} : fragment),
    source: source?.type ? source : { ...CAMERA, ...source },
  };
}

test('the JSON Schema is up to date; if not, run "npm run generate"', () => {
  assert.deepEqual(shipped, JSON.parse(JSON.stringify(configJsonSchema())));
});

test('the JSON Schema describes every key, and holds nothing of this machine', () => {
  JSON.stringify(shipped, (name, node) => {
    if (name === 'properties') for (const key in node) assert.ok(node[key].description, key);
    if (name === 'default') assert.doesNotMatch(JSON.stringify(node), /"\//);
    return node;
  });
  assert.equal(shipped.properties.threads.default, undefined);
});

test('the JSON Schema refuses a misspelt key, a missing one and a value out of range', () => {
  for (const fragment of [
    { mqtt: { ulr: 'x' } },
    { source: { type: 'folder' } },
    { deadline_ms: 1 },
    { contrls: {} },
  ])
    assert.equal(validate(completed(fragment)), false, JSON.stringify(fragment));
});

test('every example in config/ suits the reader and the JSON Schema, and points to it', () => {
  const paths = filesIn('config', '.yaml');
  assert.ok(paths.length >= 3);
  for (const path of paths) {
    check(read(path), path);
    assert.match(read(path), /^# yaml-language-server: \$schema=\S*flawline\.schema\.json$/m, path);
  }
});

test('every YAML example in the manual suits the reader and the JSON Schema', () => {
  const examples = ['README.md', ...filesIn('docs', '.md')].flatMap((path) =>
    [...read(path).matchAll(/^ *```ya?ml\n(.*?)^ *```/gms)].map(([, text]) => ({ path, text })),
  );
  assert.ok(examples.length >= 8);
  for (const { path, text } of examples) check(stringify(completed(parse(text))), `${path}:\n${text}`);
});

test("the Pi example's command makes the frames that its source expects", async () => {
  const { command, width, height, fps } = (await loadConfig(join(FOLDER, 'pi-camera.yaml'))).source;
  for (const option of [`--width=${width}`, `--height=${height}`, `--framerate=${fps}`]) {
    assert.ok(command.includes(option), option);
  }
});
