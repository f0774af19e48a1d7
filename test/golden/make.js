// usage: node test/golden/make.js FOLDER
// Stores what this build writes, from generated material, with the results that it gives. Run it into a new
// folder whenever a release changes a stored format. What exists is never made again or edited: a folder that is
// there only gets the parts that it lacks, and that must be done with the build of its own release.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratchFolder } from '../support/scratch.js';
import { makeInterrupted } from './make-interrupted.js';
import { makeLearnt } from './make-learnt.js';
import { makeLine } from './make-line.js';
import { makeStaffed } from './make-staffed.js';
import { makeWebStation } from './make-web.js';

/** By subfolder. Each fills the first folder that it is given, and works in the second. */
const PARTS = {
  '.': makeLine,
  learnt: makeLearnt,
  staffed: makeStaffed,
  web: makeWebStation,
  interrupted: makeInterrupted,
};

for (const [name, make] of Object.entries(PARTS)) {
  const target = resolve(process.argv[2], name);
  if (existsSync(target)) continue;
  // Made elsewhere, so that a failure leaves no half of a part, and no stored path names the checkout.
  const made = scratchFolder();
  mkdirSync(join(made, 'expected'));
  const cleanUps = [];
  try {
    await make({ after: (cleanUp) => cleanUps.unshift(cleanUp) }, made, scratchFolder());
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
  cpSync(made, target, { recursive: true });
}
