import { join } from 'node:path';
import { Command } from 'commander';
import { loadAddon } from '../platform/addon.js';
import { loadSqlite } from '../platform/sqlite.js';
import { installService, type Installed } from '../service/install.js';

function nextSteps(unit: string, { configPath, port }: Installed): string {
  if (port === undefined) {
    return `Installed ${unit}, and kept ${configPath} as it is. Next:
  sudo systemctl enable ${unit}
  sudo systemctl restart ${unit}`;
  }
  return `Installed ${unit}. Next:
  1. Name your camera and broker:  sudoedit ${configPath}
  2. Start it, now and at boot:    sudo systemctl enable --now ${unit}
  3. Teach it your material at     http://127.0.0.1:${port}/`;
}

export const serviceCommand = new Command('service').description('set the station up as a systemd service');

serviceCommand
  .command('install')
  .description('create the user, the folders, the unit and a starter configuration; safe to repeat')
  .argument('<name>', "the station's name, one for each camera")
  .addHelpText('after', '\nExample:\n  sudo flawline service install line1')
  .action((name: string) => {
    // Better said here than in the journal of a unit that restarts for ever.
    loadAddon();
    loadSqlite();
    const program = { node: process.execPath, main: join(import.meta.dirname, 'main.js') };
    console.log(nextSteps(`flawline@${name}`, installService(name, program)));
  });
