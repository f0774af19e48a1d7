import { once } from 'node:events';
import { connect } from 'node:net';
import modbusSerial from 'modbus-serial';
import {
  decode,
  encode,
  REGISTER_COUNT,
  REGISTERS,
  type RegisterName,
  type RegisterValues,
} from './registers.js';

// Its types declare a default export, which the CommonJS module lacks.
const ModbusClient = modbusSerial as unknown as typeof modbusSerial.default;

const endOf = (name: RegisterName) => REGISTERS[name].address + REGISTERS[name].words;

/** The PLC's end of a connection, for the doctor and the simulated PLC. */
export async function connectModbus(host: string, port: number, timeoutMs: number) {
  const socket = connect({ host, port, noDelay: true });
  const close = () => void socket.destroy();
  await once(socket, 'connect', { signal: AbortSignal.timeout(timeoutMs) }).catch((error: unknown) => {
    close();
    throw error;
  });
  const client = new ModbusClient();
  client.on('error', close);
  await client.linkTCP(socket, { port });
  client.setTimeout(timeoutMs);
  // The library lets a request on a closed connection wait for its timeout, which would put off the reconnect.
  socket.on('close', () => client.destroy(() => undefined));
  const whileOpen = <Answer>(request: Promise<Answer>) =>
    new Promise<Answer>((resolve, reject) => {
      const lost = () => reject(new Error('The connection was closed.'));
      socket.once('close', lost);
      void request.then(resolve, reject).finally(() => socket.off('close', lost));
    });
  return {
    close,
    /** In one request. */
    async read(first: RegisterName, last: RegisterName): Promise<RegisterValues> {
      const { address } = REGISTERS[first];
      const { data } = await whileOpen(client.readHoldingRegisters(address, endOf(last) - address));
      return decode(address, data);
    },
    /** In one request, so the registers must be neighbours, and in order. */
    async write(values: RegisterValues): Promise<void> {
      const names = Object.keys(values) as RegisterName[];
      const image = new Uint16Array(REGISTER_COUNT);
      encode(image, values);
      const { address } = REGISTERS[names[0]];
      const words = Array.from(image.subarray(address, endOf(names[names.length - 1])));
      await whileOpen(client.writeRegisters(address, words));
    },
  };
}
