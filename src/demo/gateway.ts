import type { Socket } from 'node:net';
import { connectAsync } from 'mqtt';
import { topic } from '../io/mqtt/topics.js';

const RECONNECT_MS = 200;

export interface Gateway {
  trigger(partId: string): void;
  stop(): Promise<void>;
}

/** The simulated PLC's way to the broker. It keeps no trigger for later: the part would be gone by then. */
export async function connectGateway(
  url: string,
  station: string,
  onVerdict: (payload: Buffer) => void,
): Promise<Gateway> {
  const client = await connectAsync(url, { queueQoSZero: false, reconnectPeriod: RECONNECT_MS });
  const sendAtOnce = () => void (client.stream as Socket).setNoDelay(true);
  sendAtOnce();
  client.on('connect', sendAtOnce);
  // A lost broker needs no handling: no pass arrives, so the gate ejects.
  client.on('error', () => undefined);
  client.on('message', (_topic, payload) => onVerdict(payload));
  await client.subscribeAsync(topic(station, 'verdict'), { qos: 1 });
  return {
    trigger: (partId) => void client.publish(topic(station, 'trigger'), JSON.stringify({ part_id: partId })),
    stop: () => client.endAsync(true),
  };
}
