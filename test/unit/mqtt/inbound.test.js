import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseRequest, parseTrigger } from '#dist/io/mqtt/inbound.js';
import { MAX_PACKET_BYTES, PacketLimit } from '#dist/io/mqtt/packet-limit.js';

test('a trigger is read as gateways send it', () => {
  const idOf = (text) => parseTrigger(Buffer.from(text));
  for (const text of ['007', '"007"', ' 007\r\n', '007\0\0', '\ufeff{"part_id":"007","more":1}']) {
    assert.deepEqual(idOf(text), { partId: '007' });
  }
  assert.deepEqual(idOf('{"part_id":17}'), { partId: '17' });
  for (const text of ['', '{}', '{"part_id":null}']) assert.deepEqual(idOf(text), { partId: undefined });
  for (const text of ['{"part_id":12345678901234567890}', 'a\nb', 'x'.repeat(257)])
    assert.match(idOf(text).problem, /part_id/);
});

test('a request may be a bare value, and a refused one keeps its transaction', () => {
  assert.deepEqual(parseRequest('lot', Buffer.from('L42')), {
    transaction: null,
    request: { kind: 'lot', lot: 'L42' },
    actor: { by: 'mqtt', why: null },
  });
  const { transaction, problem } = parseRequest('lot', Buffer.from('{"transaction":5,"lot":[]}'));
  assert.deepEqual([transaction, problem.includes('lot')], [5, true]);
});

test('an oversized packet is cut short and the next one is whole, however the stream is split', () => {
  const ping = Buffer.from([0xd0, 0]);
  const publish = (lengthField, bytes) =>
    Buffer.concat([ping, Buffer.from([0x30, ...lengthField]), Buffer.alloc(bytes, 0xff), ping]);
  const stream = publish([0x80, 0x80, 0x10], 2 * MAX_PACKET_BYTES);
  for (const size of [3, 1000, stream.length]) {
    const limit = new PacketLimit();
    const kept = [];
    for (let at = 0; at < stream.length; at += size) kept.push(limit.filter(stream.subarray(at, at + size)));
    assert.ok(Buffer.concat(kept).equals(publish([0x80, 0x80, 0x08], MAX_PACKET_BYTES)));
  }
});
