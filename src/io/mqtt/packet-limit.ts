/** Room for the longest topic, and for more payload than any message may have. */
export const MAX_PACKET_BYTES = 2 ** 17;
/** The same number, as MQTT writes a packet's length: seven bits a byte, lowest first. */
const MAX_LENGTH_FIELD = [0x80, 0x80, 0x08];
const LONGEST_HEADER_BYTES = 5;

/**
 * Cuts oversized packets short as they stream in. MQTT 3.1.1 cannot refuse a message of 256 MB, the client would
 * hold all of it in memory, and hanging up is no help: a retained one comes again with each connection.
 */
export class PacketLimit {
  private header: number[] = [];
  private keepBytes = 0;
  private skipBytes = 0;

  filter(chunk: Buffer): Buffer {
    const kept: Buffer[] = [];
    for (let at = 0; at < chunk.length;) {
      if (this.keepBytes > 0) {
        const body = chunk.subarray(at, at + this.keepBytes);
        kept.push(body);
        this.keepBytes -= body.length;
        at += body.length;
      } else if (this.skipBytes > 0) {
        const skipped = Math.min(this.skipBytes, chunk.length - at);
        this.skipBytes -= skipped;
        at += skipped;
      } else {
        const byte = chunk[at++];
        const count = this.header.push(byte);
        if ((count > 1 && byte < 0x80) || count === LONGEST_HEADER_BYTES) kept.push(this.endHeader());
      }
    }
    return Buffer.concat(kept);
  }

  private endHeader(): Buffer {
    const [type, ...lengthField] = this.header.splice(0);
    const length = lengthField.reduceRight((sum, byte) => sum * 128 + (byte & 0x7f), 0);
    this.keepBytes = Math.min(length, MAX_PACKET_BYTES);
    this.skipBytes = length - this.keepBytes;
    return Buffer.from([type, ...(this.skipBytes > 0 ? MAX_LENGTH_FIELD : lengthField)]);
  }
}
