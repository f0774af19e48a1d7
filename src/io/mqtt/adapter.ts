import type { Logger } from 'pino';
import type { MqttConfig } from '../../config/schema.js';
import { renderPayload, renderTopic } from '../../config/template.js';
import { monotonicMs } from '../../platform/clock.js';
import type { Delivery, VerdictRecord } from '../../contract/verdict-fields.js';
import type { Broker } from './broker.js';
import { Connection } from './connection.js';
import { parseRequest, parseTrigger, type Request, type Trigger } from './inbound.js';
import { topic, type HeartbeatMessage, type ResponseMessage, type StateMessage } from './topics.js';

const RETRY_MS = 500;
const REQUEST_NAME = /^[\w-]{1,64}$/;
const ACKNOWLEDGE_MS = 3000;
/** A verdict sent just before it expires must not cost a healthy connection. */
const LEAST_ACKNOWLEDGE_MS = 250;

export interface LineListener {
  /** Without this, the station does not subscribe to triggers. */
  trigger?: (trigger: Trigger) => void;
  request(name: string, request: Request): void;
  /** Why the broker is away, or null when it is back. Called once for each change. */
  connection(problem: string | null): void;
}

export interface LineSetup {
  broker: Broker;
  extra: MqttConfig['extra'];
  listener: LineListener;
  log: Logger;
}

/** The station's voice on the line. It connects until it succeeds, and keeps nothing for later but the state. */
export class Line {
  private connection: Connection | undefined;
  private retry: NodeJS.Timeout | undefined;
  private stopped = false;
  private lastProblem: string | undefined;

  constructor(
    private readonly setup: LineSetup,
    private state: StateMessage,
  ) {}

  get isConnected(): boolean {
    return this.connection?.isOpen ?? false;
  }

  /** Resolves when the first attempt has succeeded or failed. */
  start(): Promise<void> {
    return new Promise((resolve) => this.connect(resolve));
  }

  async publishVerdict(record: VerdictRecord, expiresMs: number): Promise<Delivery> {
    const { connection } = this;
    const leftMs = expiresMs - monotonicMs();
    if (!connection?.isOpen || leftMs <= 0) return 'not_sent';
    const payload = JSON.stringify(record);
    const messages = [[topic(record.station, 'verdict'), payload]];
    if (!record.ok) messages.push([topic(record.station, 'reject'), payload]);
    const { extra } = this.setup;
    if (extra) {
      const values = { ...record, ok_bit: Number(record.ok) };
      messages.push([renderTopic(extra.topic, values), renderPayload(extra.payload, values)]);
    }
    const timeoutMs = Math.max(leftMs, LEAST_ACKNOWLEDGE_MS);
    const answers = await Promise.all(
      messages.map(([name, text]) => connection.deliver(name, text, timeoutMs)),
    );
    return answers.every(Boolean) ? 'delivered' : 'unconfirmed';
  }

  publishState(state: StateMessage): void {
    if (this.stopped) return;
    this.state = state;
    void this.sendState();
  }

  publishResponse(name: string, response: ResponseMessage): void {
    void this.connection?.deliver(
      topic(response.station, `response/${name}`),
      JSON.stringify(response),
      ACKNOWLEDGE_MS,
    );
  }

  publishHeartbeat(beat: HeartbeatMessage): void {
    if (this.connection?.isOpen) this.connection.send(topic(beat.station, 'heartbeat'), JSON.stringify(beat));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.retry);
    this.state = this.offline('stopped');
    await this.sendState();
    await this.connection?.close();
  }

  private offline(reason: string): StateMessage {
    return { ...this.state, state: 'offline', reason, detail: null, warnings: [] };
  }

  private async sendState(): Promise<void> {
    if (!this.connection?.isOpen) return;
    const payload = JSON.stringify(this.state);
    await this.connection.deliver(topic(this.state.station, 'state'), payload, ACKNOWLEDGE_MS, true);
  }

  private subscribe(): void {
    const { connection } = this;
    const names = this.setup.listener.trigger
      ? (['request/+', 'trigger'] as const)
      : (['request/+'] as const);
    for (const filter of names.map((name) => topic(this.state.station, name))) {
      connection?.subscribe(filter).catch((error: unknown) => {
        if (connection.isOpen)
          this.setup.log.error(`The broker refuses ${filter}: ${(error as Error).message}`);
      });
    }
  }

  private receive(fullTopic: string, payload: Buffer): void {
    if (this.stopped) return;
    const { listener } = this.setup;
    const [, , kind, name = ''] = fullTopic.split('/');
    if (kind === 'trigger') listener.trigger?.(parseTrigger(payload));
    else if (REQUEST_NAME.test(name)) listener.request(name, parseRequest(name, payload));
  }

  private connect(attempted?: () => void): void {
    const { station } = this.state;
    const { broker, listener, log } = this.setup;
    const payload = JSON.stringify(this.offline('connection_lost'));
    const will = { topic: topic(station, 'state'), payload, qos: 1 as const, retain: true };
    // With a fixed id the broker ends a half-open old connection now, and not later with a will that lies.
    this.connection = new Connection(
      broker,
      { clientId: `flawline-${station}`, will },
      {
        opened: () => {
          this.lastProblem = undefined;
          log.info(`Connected to the broker at ${broker.address}`);
          listener.connection(null);
          // In this order, whoever sees the state can be heard.
          this.subscribe();
          void this.sendState();
          attempted?.();
        },
        message: (name, content) => this.receive(name, content),
        closed: (cause) => {
          attempted?.();
          if (this.stopped) return;
          if (cause !== this.lastProblem) {
            log.warn(`Waiting for the broker at ${broker.address}: ${cause}`);
            listener.connection(cause);
          }
          this.lastProblem = cause;
          this.retry = setTimeout(() => this.connect(), RETRY_MS);
        },
      },
    );
  }
}
