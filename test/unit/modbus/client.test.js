import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { connectModbus } from '#dist/io/modbus/client.js';
import { PATIENCE_MS } from '../../support/wait.js';

test('a request fails when its connection closes, and does not wait for its timeout', async (t) => {
  const server = createServer((socket) => socket.on('data', () => socket.destroy()));
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  for (const request of [(plc) => plc.read('state', 'state'), (plc) => plc.write({ part_id: 1 })]) {
    const plc = await connectModbus('127.0.0.1', server.address().port, PATIENCE_MS);
    await assert.rejects(request(plc), /connection was closed/);
    await assert.rejects(request(plc), { message: 'Port Not Open' });
  }
});
