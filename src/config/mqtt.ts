import { z } from 'zod';
import { passwordKeys, passwordShape } from './secrets.js';
import { extraSchema } from './template.js';

export const DEFAULT_BROKER_URL = 'mqtt://127.0.0.1:1883';

export function mqttSchema(path: z.ZodType<string, string>) {
  return z
    .strictObject({
      url: z
        .url({
          protocol: /^mqtts?$/,
          hostname: /./,
          error: `expected an address such as ${DEFAULT_BROKER_URL}`,
        })
        .default(DEFAULT_BROKER_URL)
        .describe("The broker's address; mqtts:// is TLS."),
      version: z
        .enum(['auto', '3.1.1', '5', '5.0'])
        .default('auto')
        .describe('Of the protocol; auto is 5, or 3.1.1 if the broker refuses that.'),
      username: z.string().min(1).optional().describe('For the broker.'),
      ...passwordShape(path),
      tls: z
        .strictObject({
          ca_file: path.optional().describe("The authority that signed the broker's certificate, as PEM."),
          cert_file: path.optional().describe('A client certificate, as PEM.'),
          key_file: path.optional().describe('Its key, as PEM.'),
        })
        .refine((tls) => !tls.cert_file === !tls.key_file, 'give both cert_file and key_file, or neither')
        .optional()
        .describe('Files for an mqtts:// address.'),
      extra: extraSchema.optional().describe('One more message with each verdict.'),
    })
    .superRefine((mqtt, context) => {
      if (!URL.canParse(mqtt.url)) return;
      const url = new URL(mqtt.url);
      const refuse = (key: string, message: string) =>
        context.addIssue({ code: 'custom', path: [key], message });
      if (mqtt.tls && url.protocol !== 'mqtts:') refuse('tls', 'needs an address that starts with mqtts://');
      const given = passwordKeys(mqtt);
      if (given.length === 0) return;
      if (given.length > 1 || url.password) refuse(given[0], 'give the password in one way only');
      if (!mqtt.username && !url.username) refuse(given[0], 'a password needs a username');
    });
}
