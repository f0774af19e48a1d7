import { parseDocument } from 'yaml';
import { DEFAULT_CONSOLE_PORT } from '../config/console.js';
import { DEFAULT_MODBUS_PORT } from '../config/modbus.js';
import { DEFAULT_BROKER_URL } from '../config/mqtt.js';

/** Also those of a configuration that names none. */
const FIRST_PORTS = { console: DEFAULT_CONSOLE_PORT, modbus: DEFAULT_MODBUS_PORT };

export type Sections = Partial<Record<'source' | 'mqtt' | 'modbus' | 'console', object>>;

export const stateDirOf = (name: string) => `/var/lib/flawline/${name}`;

/** The first port for this section that none of these configurations uses. One that is not valid yet keeps its port. */
export function unusedPort(configTexts: string[], section: keyof typeof FIRST_PORTS = 'console'): number {
  let port = FIRST_PORTS[section];
  const used = configTexts
    .map((text) => parseDocument(text))
    .filter((document) => section === 'console' || document.has(section))
    .map((document) => Number(document.getIn([section, 'port']) ?? FIRST_PORTS[section]));
  while (used.includes(port)) port++;
  return port;
}

/** The text of a new station's configuration. Each of `sections` takes the place of the starter's own. */
export function starterConfig(name: string, port: number, sections: Sections = {}): string {
  const document = parseDocument(starterText(name, stateDirOf(name), port));
  if (sections.modbus && !sections.mqtt) document.delete('mqtt');
  for (const [section, keys] of Object.entries(sections)) {
    for (const [key, value] of Object.entries(keys)) document.setIn([section, key], value);
  }
  return document.toString();
}

function starterText(name: string, stateDir: string, port: number): string {
  return `# After a change: sudo systemctl restart flawline@${name}
station: "${name}"

# The service may write only in ${stateDir}.
data_dir: ${stateDir}/data
recipes_dir: ${stateDir}/recipes
# No recipe is named, so the console opens at teaching.

source:
  type: v4l2
  # A name from "ls /dev/v4l/by-id/" stays the same when the camera is plugged in again.
  device: /dev/video0
  # One of those in "v4l2-ctl --list-formats-ext".
  width: 640
  height: 480
  format: YUYV

mqtt:
  url: ${DEFAULT_BROKER_URL}

console:
  port: ${port}
`;
}
