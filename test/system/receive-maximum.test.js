import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '#dist/io/mqtt/connection.js';
import { startMosquitto } from '../support/mosquitto.js';
import { subscribe } from '../support/subscriber.js';
import { waitFor } from '../support/wait.js';

const NUMBERS = [1, 2, 3, 4, 5];

/** A connection to a broker that takes two messages at a time, through a relay that holds back its answers. */
async function unanswered(t) {
  const broker = await startMosquitto(t, undefined, ['allow_anonymous true', 'max_inflight_messages 2']);
  const heard = await subscribe(t, broker.url, 'line1');
  const upstream = connect(broker.port, '127.0.0.1').on('error', () => {});
  const relay = createServer((socket) =>
    socket
      .on('error', () => {})
      .pipe(upstream)
      .pipe(socket),
  );
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  t.after(() => relay.close());
  const address = { host: '127.0.0.1', port: relay.address().port, protocolVersion: 5 };
  const connection = new Connection(address, {}, { opened() {}, message() {}, closed() {} });
  t.after(() => connection.close());
  await waitFor('the connection', () => connection.isOpen);
  upstream.pause();
  const deliver = (number, timeoutMs) => connection.deliver('flawline/line1/verdict', `${number}`, timeoutMs);
  return { heard, deliver, upstream };
}

test("messages beyond an MQTT 5 broker's Receive Maximum wait for its answers, in order", async (t) => {
  const { heard, deliver, upstream } = await unanswered(t);
  const deliveries = NUMBERS.map((number) => deliver(number, 60_000));
  await heard.first('verdict', (number) => number === 2);
  await sleep(200);
  assert.deepEqual(heard.verdict, [1, 2]);
  upstream.resume();
  assert.ok((await Promise.all(deliveries)).every(Boolean));
  await heard.first('verdict', (number) => number === 5);
  assert.deepEqual(heard.verdict, NUMBERS);
});

test('one that expires while it waits is never sent', async (t) => {
  const { heard, deliver, upstream } = await unanswered(t);
  for (const number of [1, 2]) deliver(number, 60_000);
  await heard.first('verdict', (number) => number === 2);
  const late = deliver(3, 50);
  // A stall, after which the answers and the timer are due together.
  upstream.once('data', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100)).resume();
  assert.equal(await late, false);
  await sleep(200);
  assert.deepEqual(heard.verdict, [1, 2]);
});
