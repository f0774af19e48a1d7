import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { Command } from 'commander';
import { checkAccount, setAccount } from '../../config/accounts.js';
import { parseConfig } from '../../config/load.js';
import { DEFAULT_BROKER_URL } from '../../config/mqtt.js';
import { describeFinding, type Finding } from '../../doctor/finding.js';
import {
  configPathOf,
  configTexts,
  installUnit,
  makeStateDir,
  run,
  USER,
  writeConfig,
} from '../../service/install.js';
import { requireRoot, requireSystemd, type Program } from '../../service/requirements.js';
import { starterConfig, unusedPort } from '../../service/starter-config.js';
import { examples } from '../help.js';
import { workingProgram } from '../program.js';
import { ask, askNewPassword, choose } from '../questions.js';
import { chooseSource, describeModes, presentCameras, type CameraFlags } from './camera.js';
import { chooseLine, passwordFrom, type LineFlags } from './line.js';

const REACHES = new Map([
  ['local', 'only this machine, or through ssh'],
  ['network', 'any browser on the network, after signing in; not encrypted'],
]);

interface Flags extends CameraFlags, LineFlags {
  list?: boolean;
  name?: string;
  account?: string;
  passwordFile?: string;
  console?: string;
  start: boolean;
}

function newName(name: string): string {
  const path = configPathOf(name);
  if (existsSync(path)) throw new Error(`The station ${name} exists. Edit ${path}, or choose another name.`);
  return name;
}

function chooseAccount({ account, passwordFile }: Flags) {
  return ask("The first engineer's name, or nothing for no accounts", account, '', async (name) => {
    if (name === '') return undefined;
    const password = await passwordFrom(passwordFile, '--password-file', askNewPassword);
    return { name: checkAccount(name, password), password };
  });
}

/** As the service's user, whose rights are what counts. A new station has no recipe, so that check is left out. */
function passesDoctor({ node, main }: Program, configPath: string): boolean {
  const user = [`--reuid=${USER}`, `--regid=${USER}`, '--init-groups'];
  const { stdout, stderr } = spawnSync(
    'setpriv',
    [...user, node, main, 'doctor', '--json', '--config', configPath],
    { encoding: 'utf8', cwd: '/' },
  );
  if (!stdout) throw new Error(`The doctor did not run: ${stderr}`);
  const findings = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Finding & { check: string })
    .filter(({ check }) => check !== 'recipe');
  for (const finding of findings) console.log(describeFinding(finding.check, finding));
  return findings.every(({ status }) => status !== 'fail');
}

function consoleAddresses(port: number, isOpen: boolean): string {
  const own = Object.values(networkInterfaces()).flatMap((all) => all ?? []);
  const hosts = isOpen
    ? own.filter(({ family, internal }) => family === 'IPv4' && !internal).map(({ address }) => address)
    : [];
  return hosts.length > 0
    ? hosts.map((host) => `http://${host}:${port}/`).join(' or ')
    : `http://127.0.0.1:${port}/\nFrom another computer, first run: ssh -L ${port}:127.0.0.1:${port} USER@THIS-MACHINE`;
}

/** Changes nothing until every answer has been checked. */
async function setUp(flags: Flags): Promise<void> {
  requireSystemd();
  requireRoot();
  const program = workingProgram();
  const others = configTexts();
  const name = await ask("The station's name", flags.name, `line${others.length + 1}`, newName);
  const sections = { source: await chooseSource(flags), ...(await chooseLine(flags, others)) };
  const account = await chooseAccount(flags);
  const isOpen =
    (await choose(
      'Who reaches the console',
      flags.console ?? (account ? undefined : 'local'),
      REACHES,
      'local',
    )) === 'network';
  if (isOpen && !account) throw new Error('A console on the network needs an --account.');
  if (isOpen) sections.console = { host: '0.0.0.0', accounts_only: true };
  const [path, port, unit] = [configPathOf(name), unusedPort(others), `flawline@${name}`];
  const text = starterConfig(name, port, sections);
  const config = parseConfig(text, path);

  installUnit(program);
  makeStateDir(name);
  if (account) await setAccount(config.data_dir, account.name, 'engineer', account.password);
  writeConfig(path, text);
  console.log(`Wrote ${path}.\n`);
  if (!passesDoctor(program, path)) {
    process.exitCode = 1;
    console.log(`\nMend what failed. After a change to that file, run: sudo systemctl restart ${unit}`);
  }
  if (flags.start) run('systemctl', 'enable', '--now', unit);
  console.log(
    flags.start
      ? `\n${unit} runs, and starts at boot.`
      : `\nStart it with: sudo systemctl enable --now ${unit}`,
  );
  if (config.modbus) console.log(`The PLC finds it on port ${config.modbus.port}.`);
  console.log(`Teach it your material at ${consoleAddresses(port, isOpen)}`);
}

export const setupCommand = new Command('setup')
  .description(
    'configure, check and start a new station; asks for whatever no flag gives; exits 1 if a check fails',
  )
  .option('--list', 'only list the cameras and their modes')
  .option('--name <name>', "the station's name (default: line1)")
  .option('--camera <device>', 'its camera (default: the only one)')
  .option('--size <WxH>', "the frames' size (default: the nearest to 640x480)")
  .option('--format <name>', 'their pixel format (default: an uncompressed one)')
  .option('--broker <url>', `the MQTT broker (default, without --modbus: ${DEFAULT_BROKER_URL})`)
  .option('--broker-user <name>', 'the account at the broker')
  .option('--broker-password-file <file>', 'a file with its password')
  .option('--modbus <addresses>', 'serve Modbus TCP to these PLCs only')
  .option('--account <name>', 'the first engineer (default: no accounts)')
  .option('--password-file <file>', "a file with that engineer's password")
  .option('--console <reach>', 'local (default), or network, which needs an account')
  .option('--no-start', 'do not start the service')
  .addHelpText(
    'after',
    examples({
      'As root, by question and answer': 'setup',
      'For one of many':
        'setup --name line7 --modbus 192.168.0.10 --account Quality --password-file secret --console network </dev/null',
    }),
  )
  .action(async (flags: Flags) => {
    if (flags.list) console.log(presentCameras().map(describeModes).join('\n'));
    else await setUp(flags);
  });
