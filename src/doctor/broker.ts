import { randomUUID } from 'node:crypto';
import type { MqttConfig } from '../config/schema.js';
import { resolveBroker } from '../io/mqtt/broker.js';
import { Connection } from '../io/mqtt/connection.js';
import { fail, ok, type Finding } from './finding.js';

/** Logs in under a name of its own, so that a running station keeps its connection. */
export async function checkBroker(config: MqttConfig): Promise<Finding> {
  try {
    const broker = await resolveBroker(config);
    const startMs = performance.now();
    const connection = await new Promise<Connection>((resolve, reject) => {
      const opening: Connection = new Connection(
        broker,
        { clientId: `doctor-${randomUUID().slice(0, 8)}` },
        {
          opened: () => resolve(opening),
          message: () => undefined,
          closed: (cause) => reject(new Error(`${broker.address}: ${cause}`)),
        },
      );
    });
    const found = `${broker.address} accepted the login in ${(performance.now() - startMs).toFixed(0)} ms.`;
    await connection.close();
    return ok(found);
  } catch (error) {
    return fail((error as Error).message, 'Start the broker, and check the address and login under "mqtt".');
  }
}
