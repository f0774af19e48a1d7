import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { errorCode } from '../platform/errors.js';

/* The configuration only names secrets. They are read when the station starts, so other commands need none. */

type PasswordKeys = Partial<Record<keyof ReturnType<typeof passwordShape>, string>>;

export function passwordShape(path: z.ZodType<string, string>) {
  const text = z.string().min(1).optional();
  return {
    password: text.describe('The password itself.'),
    password_env: text.describe('The environment variable that holds the password.'),
    password_file: path.optional().describe('The file that holds the password.'),
  };
}

/** The keys by which this section gives its password. */
export function passwordKeys(section: PasswordKeys): string[] {
  return (['password', 'password_env', 'password_file'] as const).filter((key) => section[key] !== undefined);
}

/** People paste the secret itself where its name belongs, so an error quotes only the key. */
export async function readSecret(key: string, path: string | undefined): Promise<Buffer | undefined> {
  if (path === undefined) return undefined;
  return readFile(path).catch((cause: unknown) => {
    throw new Error(`Cannot read the file of ${key}: ${errorCode(cause)}`);
  });
}

export async function readPassword(name: string, section: PasswordKeys): Promise<string | undefined> {
  const { password, password_env, password_file } = section;
  if (password_env !== undefined) {
    if (!process.env[password_env])
      throw new Error(`The variable that ${name}.password_env names is not set.`);
    return process.env[password_env];
  }
  const bytes = await readSecret(`${name}.password_file`, password_file);
  if (!bytes) return password;
  const text = new TextDecoder().decode(bytes).replace(/[\r\n]+$/, '');
  if (text === '') throw new Error(`The file of ${name}.password_file is empty.`);
  return text;
}

const PASSWORD_NAME = String.raw`(?<![a-z])(?:pass(?:word|wd|phrase)?|pwd?|secret|token|api_?key)`;
/** `user-pw=`, `?pwd=`, `--password `, and curl's `-u name:`. A NUL parts two arguments. */
const BEFORE_PASSWORD = String.raw`${PASSWORD_NAME}=|-${PASSWORD_NAME}[ \0]|(?<![\w-])(?:-u|--user)[ =\0]["']?[^\s:\0]+:(?!//)`;
const NAMED_PASSWORD = new RegExp(String.raw`(${BEFORE_PASSWORD})(?:"[^"\0]*"|'[^'\0]*'|[^\s&"'\0]+)`, 'gi');

/** For a camera's command, and for what it says. */
export const hideNamedPasswords = (text: string) => text.replace(NAMED_PASSWORD, '$1HIDDEN');
