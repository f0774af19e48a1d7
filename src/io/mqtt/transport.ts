import { connect, isIP, type Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { connect as connectTls } from 'node:tls';
import type { Broker } from './broker.js';
import { PacketLimit } from './packet-limit.js';

/** The bytes to and from the broker. The client's own transport can neither reset under TLS nor limit a packet. */
export class Transport extends Duplex {
  private readonly tcp: Socket;
  private readonly wire: Socket;

  constructor({ host, port, tls }: Broker) {
    super();
    this.tcp = connect({ host, port, noDelay: true });
    const servername = isIP(host) ? undefined : host;
    this.wire = tls ? connectTls({ socket: this.tcp, host, servername, secureContext: tls }) : this.tcp;
    const limit = new PacketLimit();
    this.wire.on('data', (chunk: Buffer) => {
      const kept = limit.filter(chunk);
      if (kept.length > 0 && !this.push(kept)) this.wire.pause();
    });
    for (const layer of new Set([this.tcp, this.wire])) layer.on('error', (error) => this.destroy(error));
    // The client first reads the broker's last words, which may say why it refuses.
    this.wire.on('close', () => setImmediate(() => this.destroy()));
  }

  /** Unlike a plain close, a reset also drops what the kernel has not sent yet. */
  reset(): void {
    if (!this.tcp.destroyed && !this.tcp.connecting) this.tcp.resetAndDestroy();
    this.destroy();
  }

  override _read(): void {
    this.wire.resume();
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.wire.write(Buffer.concat(chunks.map(({ chunk }) => chunk)));
    done();
  }

  override _final(done: () => void): void {
    this.wire.end(done);
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.wire.destroy();
    this.tcp.destroy();
    done(error);
  }
}
