import { isScalar, parseDocument, visit } from 'yaml';
import type { Config } from '../config/schema.js';
import { hideNamedPasswords } from '../config/secrets.js';

const URL_PASSWORD = /(\w:\/\/[^/\s:@]*):[^/\s]*@/g;
const FILE_KEYS = [
  ['source', 'path'],
  ['source', 'working_dir'],
  ...['mqtt', 'console'].flatMap((section) => [
    [section, 'password_file'],
    ...['ca_file', 'cert_file', 'key_file'].map((key) => [section, 'tls', key]),
  ]),
];

/**
 * The configuration as a restored station needs it: with its folders beside it, and without secrets. Comments go
 * too, since an old password is often left in one. `notes` say what must be supplied anew.
 */
export function portableConfig(text: string, config: Config): { text: string; notes: string[] } {
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { stringKeys: true });
  const notes: string[] = [];
  document.set('data_dir', 'data');
  document.set('recipes_dir', 'recipes');
  for (const section of ['mqtt', 'console'] as const) {
    const hasPassword =
      config[section]?.password !== undefined ||
      (section === 'mqtt' && config.mqtt && new URL(config.mqtt.url).password);
    if (hasPassword) {
      document.deleteIn([section, 'password']);
      document.setIn([section, 'password_env'], `${section.toUpperCase()}_PASSWORD`);
    }
    const variable = document.getIn([section, 'password_env']) as string | undefined;
    if (variable) notes.push(`Set the variable ${variable} to the password for "${section}".`);
  }
  for (const keys of FILE_KEYS.filter((some) => document.hasIn(some))) {
    const path = keys.reduce<unknown>(
      (value, key) => (value as Record<string, unknown>)[key],
      config,
    ) as string;
    document.setIn(keys, path);
    notes.push(`${keys.join('.')} names ${path}, which is not in the backup.`);
  }
  const command = config.source.type === 'pipe' ? config.source.command.join('\0') : '';
  const hidden = hideNamedPasswords(command);
  if (hidden !== command) {
    document.setIn(['source', 'command'], document.createNode(hidden.split('\0')));
    notes.push('Put a password in place of each HIDDEN in source.command.');
  }
  document.comment = document.commentBefore = null;
  visit(document, {
    Node(_, node) {
      node.comment = node.commentBefore = null;
      if (!isScalar(node) || typeof node.value !== 'string') return;
      const clean = node.value.replace(URL_PASSWORD, '$1@');
      if (clean !== node.value && node.value !== config.mqtt?.url)
        notes.push(`Put the password back into ${clean}.`);
      node.value = clean;
    },
  });
  return { text: document.toString(), notes };
}
