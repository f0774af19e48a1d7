// Writes what follows from the source: the configuration's JSON Schema, and the manual's lists of a verdict's fields.
import { readFileSync, writeFileSync } from 'node:fs';
import { configJsonSchema } from '#dist/config/json-schema.js';
import { VERDICT_FIELDS } from '#dist/contract/verdict-fields.js';

const FIELD_TABLE = /^\| field +\| meaning.*\n(\|.*\n)+/m;

function writeFields(path, fields) {
  const rows = fields.map(({ name, meaning }) => `| \`${name}\` | ${meaning} |\n`).join('');
  writeFileSync(
    path,
    readFileSync(path, 'utf8').replace(FIELD_TABLE, () => `| field | meaning |\n| - | - |\n${rows}`),
  );
}

const sent = VERDICT_FIELDS.filter(({ stage }) => stage === 'sent');
const logged = VERDICT_FIELDS.filter(({ stage }) => stage !== 'sent');
writeFields('docs/plc.md', sent);
writeFields('docs/audit.md', logged);
writeFileSync('config/flawline.schema.json', JSON.stringify(configJsonSchema(), null, 2));
