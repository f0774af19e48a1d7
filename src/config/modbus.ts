import { z } from 'zod';
import { isLoopback } from './console.js';

const address = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
  error: 'expected an address such as 192.168.0.10, or a network such as 192.168.0.0/24',
});

export const DEFAULT_MODBUS_PORT = 5020;

export const modbusSchema = z
  .strictObject({
    host: z
      .string()
      .min(1)
      .default('127.0.0.1')
      .describe('The address to listen on. Any but loopback needs allow.'),
    port: z.int().min(1).max(65_535).default(DEFAULT_MODBUS_PORT).describe('The TCP port.'),
    allow: address.array().min(1).optional().describe('The only addresses or networks that may connect.'),
    recipes: z
      .record(z.string().regex(/^[1-9]\d{0,4}$/), z.string().min(1), {
        error: (issue) => (issue.code === 'invalid_key' ? 'expected a number from 1 to 65535' : undefined),
      })
      .refine(
        (recipes) => Object.keys(recipes).every((number) => Number(number) <= 65_535),
        'a recipe has a number from 1 to 65535',
      )
      .optional()
      .describe("Each number's recipe. Without this, the number is the recipe's name."),
  })
  .refine(({ host, allow }) => allow ?? isLoopback(host), {
    path: ['host'],
    error:
      'Modbus has no passwords, so any address but loopback needs a list of the PLCs, such as "allow: [192.168.0.10]"',
  });

export type ModbusConfig = z.output<typeof modbusSchema>;
