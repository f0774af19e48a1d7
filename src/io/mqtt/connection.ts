import { once } from 'node:events';
import { MqttClient, type IClientOptions } from 'mqtt';
import type { Delivery } from '../../contract/verdict.js';
import { monotonicMs } from '../../platform/clock.js';
import type { Broker } from './broker.js';
import { MAX_PACKET_BYTES } from './packet-limit.js';
import { Transport } from './transport.js';

const KEEPALIVE_S = 5;
const CONNECT_TIMEOUT_MS = 3000;
/** A message sent just before it expires must not cost a healthy connection. */
const MIN_ACKNOWLEDGE_MS = 250;
const GOODBYE_TIMEOUT_MS = 1000;
/** Well below the 65,535 message ids. With more than this under way, the broker counts as stalled. */
const MAX_UNACKNOWLEDGED = 30_000;

interface ConnectionListener {
  opened(): void;
  /** Never called for a retained message: its age is unknown. */
  message(topic: string, payload: Buffer): void;
  /** Called once, also if the connection never opened. */
  closed(cause: string): void;
}

/**
 * One connection to the broker, never reopened: a client that reconnects replays its unacknowledged
 * messages, and an old verdict would eject the wrong part.
 */
export class Connection {
  private readonly client: MqttClient;
  private readonly socket: Transport;
  private readonly unacknowledged = new Set<() => void>();
  /** How many more messages the broker takes before it has acknowledged one, and those that wait for that. */
  private quota = Infinity;
  private readonly held: (() => void)[] = [];
  private cause: string | undefined;

  constructor(
    broker: Broker,
    identity: Pick<IClientOptions, 'clientId' | 'will'>,
    listener: ConnectionListener,
  ) {
    const { protocolVersion, username, password } = broker;
    this.socket = new Transport(broker);
    this.client = new MqttClient(() => this.socket, {
      ...identity,
      protocolVersion,
      username,
      password,
      properties: protocolVersion === 5 ? { maximumPacketSize: MAX_PACKET_BYTES } : undefined,
      reconnectPeriod: 0,
      queueQoSZero: false,
      keepalive: KEEPALIVE_S,
      connectTimeout: CONNECT_TIMEOUT_MS,
      // The cache is a buffer for each of the 65,536 message ids.
      writeCache: false,
    });
    const fail = (error: Error & { code?: string | number }) => {
      // A name with several addresses fails with a code and no message.
      this.cause ??= error.message || String(error.code);
      this.socket.destroy();
    };
    this.socket.on('error', fail);
    this.client.on('error', fail);
    this.client.on('message', (topic, payload, { retain }) => {
      if (!retain) listener.message(topic, payload);
    });
    this.client.once('connect', ({ properties }) => {
      // MQTT 5 lets a broker drop a client that exceeds this, and the library does not count.
      this.quota = properties?.receiveMaximum ?? Infinity;
      listener.opened();
    });
    this.client.once('close', () => {
      this.client.end(true);
      for (const finish of this.unacknowledged) finish();
      listener.closed(this.cause ?? 'the broker closed the connection');
    });
  }

  get isOpen(): boolean {
    return this.client.connected && !this.client.disconnecting && !this.socket.destroyed;
  }

  async subscribe(filter: string): Promise<void> {
    await this.client.subscribeAsync(filter, { qos: 1 });
  }

  /** QoS 0. */
  send(topic: string, payload: string): void {
    if (this.isOpen) this.client.publish(topic, payload);
  }

  /**
   * QoS 1. It is never sent after `expiresMs`, and with no acknowledgement by then the connection is reset.
   * A broker that speaks MQTT 5 also drops the message at that time, unless it is retained.
   */
  deliver(topic: string, payload: string, expiresMs: number, retain = false): Promise<Delivery> {
    if (this.unacknowledged.size >= MAX_UNACKNOWLEDGED) this.reset('the broker cannot keep up');
    const timeoutMs = expiresMs - monotonicMs();
    if (!this.isOpen || timeoutMs <= 0) return Promise.resolve('not_sent');
    return new Promise((resolve) => {
      let delivery: Delivery = 'not_sent';
      const finish = () => {
        clearTimeout(timer);
        this.unacknowledged.delete(finish);
        resolve(delivery);
      };
      const giveUp = () => {
        if (this.unacknowledged.has(finish)) this.reset('the broker stopped acknowledging');
      };
      // If this process was the slow one, the answer is waiting in the socket: read that first.
      const timer = setTimeout(() => setImmediate(giveUp), Math.max(timeoutMs, MIN_ACKNOWLEDGE_MS));
      const publish = (leftMs: number) => {
        if (leftMs <= 0) {
          finish();
          return;
        }
        const properties = retain ? undefined : { messageExpiryInterval: Math.ceil(leftMs / 1000) };
        delivery = 'unconfirmed';
        this.quota--;
        this.client.publish(topic, payload, { qos: 1, retain, properties }, (error) => {
          if (!error) delivery = 'delivered';
          finish();
          this.quota++;
          while (this.isOpen && this.quota > 0 && this.held.length > 0) this.held.shift()?.();
        });
      };
      this.unacknowledged.add(finish);
      if (this.quota > 0) publish(timeoutMs);
      else this.held.push(() => publish(expiresMs - monotonicMs()));
    });
  }

  /** Says goodbye if the broker is listening, so that it discards the last will. */
  async close(): Promise<void> {
    if (this.socket.destroyed) return;
    const closed = once(this.socket, 'close').catch(() => undefined);
    const timer = setTimeout(() => this.socket.destroy(), GOODBYE_TIMEOUT_MS);
    if (this.isOpen) this.client.end();
    else this.socket.destroy();
    await closed;
    clearTimeout(timer);
  }

  private reset(cause: string): void {
    this.cause ??= cause;
    this.socket.reset();
  }
}
