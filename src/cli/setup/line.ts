import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { modbusSchema } from '../../config/modbus.js';
import { DEFAULT_BROKER_URL, mqttSchema } from '../../config/mqtt.js';
import { failAs } from '../../platform/errors.js';
import { unusedPort, type Sections } from '../../service/starter-config.js';
import { firstLine } from '../password.js';
import { ask, askPassword, choose } from '../questions.js';

const LINKS = new Map([
  ['mqtt', 'through a broker and a gateway'],
  ['modbus', 'Modbus TCP, straight to the PLC'],
]);

export interface LineFlags {
  broker?: string;
  brokerUser?: string;
  brokerPasswordFile?: string;
  modbus?: string;
}

/** Never a flag of its own, which other users could read in the list of processes. */
export async function passwordFrom(
  path: string | undefined,
  flag: string,
  askIt: () => Promise<string>,
): Promise<string> {
  if (path !== undefined) return firstLine(await readFile(path, 'utf8').catch(failAs(`Cannot read ${path}`)));
  if (!process.stdin.isTTY) throw new Error(`Give the password with ${flag}.`);
  return askIt();
}

function checked<Section>(schema: z.ZodType, section: Section, what: string): Section {
  const { error } = schema.safeParse(section);
  if (error) throw new Error(`${what}: ${error.issues[0].message}.`);
  return section;
}

async function chooseBroker({ broker, brokerUser, brokerPasswordFile }: LineFlags) {
  const address = await ask("The broker's address", broker, DEFAULT_BROKER_URL, (text) =>
    checked(mqttSchema(z.string()), { url: text.includes('://') ? text : `mqtt://${text}` }, 'The broker'),
  );
  const username = await ask('User at the broker, if it has accounts', brokerUser, '', String);
  if (username === '') return address;
  const password = await passwordFrom(brokerPasswordFile, '--broker-password-file', () =>
    askPassword('Its password'),
  );
  return { ...address, username, password };
}

/** The configuration's `mqtt`, its `modbus`, or with both flags both. `others` are the other stations' configurations. */
export async function chooseLine(flags: LineFlags, others: string[]): Promise<Sections> {
  const given = { mqtt: flags.broker ?? flags.brokerUser, modbus: flags.modbus };
  const link =
    (given.mqtt ?? given.modbus) === undefined
      ? await choose('The way to the PLC', undefined, LINKS, 'mqtt')
      : undefined;
  const sections: Sections = {};
  if (link === 'mqtt' || given.mqtt !== undefined) sections.mqtt = await chooseBroker(flags);
  if (link === 'modbus' || given.modbus !== undefined) {
    const port = unusedPort(others, 'modbus');
    sections.modbus = await ask("The PLC's address; no other may connect", flags.modbus, '', (text) =>
      checked(modbusSchema, { host: '0.0.0.0', port, allow: text.split(/[\s,;]+/) }, 'The PLC'),
    );
  }
  return sections;
}
