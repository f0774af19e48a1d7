import { z } from 'zod';
import { passwordKeys, passwordShape } from './secrets.js';

export const DEFAULT_CONSOLE_PORT = 8080;

export const isLoopback = (host: string) => /^(localhost|::1|127(\.\d{1,3}){3})$/i.test(host);

export function consoleSchema(path: z.ZodType<string, string>) {
  return z
    .strictObject({
      enabled: z.boolean().default(true).describe('Whether to serve the console and the metrics.'),
      host: z
        .string()
        .min(1)
        .default('127.0.0.1')
        .describe('The address to listen on. Any but loopback needs a password or accounts_only.'),
      port: z.int().min(0).max(65_535).default(DEFAULT_CONSOLE_PORT).describe('0 takes a free one.'),
      hostnames: z
        .string()
        .min(1)
        .array()
        .default([])
        .describe('Further names under which browsers may ask for it.'),
      ...passwordShape(path),
      accounts_only: z
        .boolean()
        .default(false)
        .describe(
          'Whether to admit nobody while there is no account. The console then needs no password of its own.',
        ),
      tls: z
        .strictObject({
          cert_file: path.describe('The certificate, as PEM.'),
          key_file: path.describe('Its key, as PEM.'),
        })
        .optional()
        .describe('With these the console speaks HTTPS.'),
    })
    .superRefine((section, context) => {
      const given = passwordKeys(section);
      const refuse = (key: string, message: string) =>
        context.addIssue({ code: 'custom', path: [key], message });
      if (given.length > 1) refuse(given[0], 'give the password in one way only');
      if (given.length === 0 && !section.accounts_only && section.enabled && !isLoopback(section.host))
        refuse(
          'host',
          'any address but loopback needs a password: set password_env, password_file or password, or else accounts_only',
        );
    });
}
