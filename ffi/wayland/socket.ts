/** A local socket that can pass descriptors, which Deno's own cannot. */
import { cString } from "../library.ts";
import { isSocketReadable, waitForSocket } from "../linux/libc.ts";
import { SOCKET, sockets } from "./symbols.ts";

const READ_BYTES = 1 << 16;
/** The size of a `cmsghdr` in bytes, and the most descriptors that libwayland sends at once. */
const CONTROL = { header: 16, descriptors: 28 };

function addressOf(buffer: ArrayBufferView<ArrayBuffer>): bigint {
  return Deno.UnsafePointer.value(Deno.UnsafePointer.of(buffer));
}

/** A `msghdr`, followed by its one `iovec`. */
function header(
  bytes: Uint8Array<ArrayBuffer>,
  control?: Int32Array<ArrayBuffer>,
): BigUint64Array<ArrayBuffer> {
  const words = new BigUint64Array(new ArrayBuffer(72));
  words.set([addressOf(words) + 56n, 1n], 2);
  if (control) words.set([addressOf(control), BigInt(control.byteLength)], 4);
  words.set([addressOf(bytes), BigInt(bytes.length)], 7);
  return words;
}

export class Socket {
  readonly #bytes = new Uint8Array(READ_BYTES);
  readonly #control = new Int32Array(new ArrayBuffer(CONTROL.header + 4 * CONTROL.descriptors));
  /** The descriptors that have arrived. A caller that removes one from this list must close it. */
  readonly descriptors: number[] = [];

  private constructor(private fd: number) {}

  static open(path: string): Socket | undefined {
    const address = new Uint8Array([SOCKET.unix, 0, ...cString(path)]);
    if (address.length > SOCKET.addressBytes) return undefined;
    const socket = new Socket(sockets().socket(SOCKET.unix, SOCKET.stream | SOCKET.closeOnExec, 0));
    if (sockets().connect(socket.fd, address, address.length) === 0) return socket;
    socket.close();
    return undefined;
  }

  get open(): boolean {
    return this.fd >= 0;
  }

  /** A failed write shows at a later `read`, once the peer's last messages have been read. */
  write(bytes: Uint8Array<ArrayBuffer>, descriptor?: number): void {
    const passing = descriptor !== undefined;
    if (passing) this.#control.set([CONTROL.header + 4, 0, SOCKET.level, SOCKET.rights, descriptor]);
    sockets().sendmsg(
      this.fd,
      header(bytes, passing ? this.#control.subarray(0, 6) : undefined),
      SOCKET.noSignal,
    );
  }

  /** Returns the bytes that arrive within `ms`. Closes the socket if the peer has closed its end. */
  async read(ms: number): Promise<Uint8Array> {
    if (this.open && !isSocketReadable(this.fd)) await waitForSocket(this.fd, ms);
    if (!this.open || !isSocketReadable(this.fd)) return new Uint8Array();
    const message = header(this.#bytes, this.#control);
    const length = Number(sockets().recvmsg(this.fd, message, SOCKET.receiveCloseOnExec));
    if (length <= 0) this.close();
    else if (message[5]) {
      this.descriptors.push(...this.#control.subarray(CONTROL.header / 4, this.#control[0] / 4));
    }
    return this.#bytes.slice(0, Math.max(length, 0));
  }

  close(): void {
    if (!this.open) return;
    for (const fd of [this.fd, ...this.descriptors.splice(0)]) sockets().close(fd);
    this.fd = -1;
  }
}
