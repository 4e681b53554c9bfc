/** The C library's functions for sockets and shared memory. */
import { library } from "../library.ts";

export const libc = library("libc.so.6", {
  poll: { parameters: ["buffer", "usize", "i32"], result: "i32" },
  pollOffThread: { name: "poll", parameters: ["buffer", "usize", "i32"], result: "i32", nonblocking: true },
  send: { parameters: ["i32", "buffer", "usize", "i32"], result: "isize" },
  recv: { parameters: ["i32", "buffer", "usize", "i32"], result: "isize" },
  shutdown: { parameters: ["i32", "i32"], result: "i32" },
  shmget: { parameters: ["i32", "usize", "i32"], result: "i32" },
  shmat: { parameters: ["i32", "pointer", "i32"], result: "pointer" },
  shmdt: { parameters: ["pointer"], result: "i32" },
  shmctl: { parameters: ["i32", "i32", "pointer"], result: "i32" },
  /** The address of a function that ignores its arguments and has no effect. */
  doNothing: { name: "getpid", type: "pointer" },
}, "Install it (Debian, Ubuntu: libc6).");

const POLLIN = 1;
const POLLOUT = 4;
const POLLRDHUP = 0x2000;
const SHUT_RDWR = 2;
const MSG_DONTWAIT = 0x40;
const MSG_NOSIGNAL = 0x4000;

function pollEntry(fd: number, events: number): Int32Array<ArrayBuffer> {
  return new Int32Array([fd, events]);
}

/**
 * Waits until the socket can be read (or written, with `writing`) or `ms` have passed, without blocking the
 * event loop. With `soon`, it first polls for one millisecond on this thread, because handing over to another
 * thread costs more than a quick reply takes.
 */
export async function waitForSocket(
  fd: number,
  ms: number,
  { writing = false, soon = false } = {},
): Promise<void> {
  const entry = pollEntry(fd, POLLIN | (writing ? POLLOUT : 0));
  if (soon && libc().poll(entry, 1n, 1) > 0) return;
  await libc().pollOffThread(entry, 1n, Math.ceil(ms));
}

/** Sends without blocking, and returns the number of bytes sent. An error shows at the next receive. */
export function sendSome(fd: number, bytes: Uint8Array<ArrayBuffer>): number {
  return Math.max(0, Number(libc().send(fd, bytes, BigInt(bytes.length), MSG_DONTWAIT | MSG_NOSIGNAL)));
}

/** Receives without blocking. Returns the number of bytes, or "ended" if the peer has closed the socket. */
export function receiveSome(fd: number, buffer: Uint8Array<ArrayBuffer>): number | "ended" {
  const count = Number(libc().recv(fd, buffer, BigInt(buffer.length), MSG_DONTWAIT));
  return count === 0 ? "ended" : Math.max(0, count);
}

export function isSocketReadable(fd: number): boolean {
  return libc().poll(pollEntry(fd, POLLIN), 1n, 0) > 0;
}

export function isSocketClosed(fd: number): boolean {
  return libc().poll(pollEntry(fd, POLLRDHUP), 1n, 0) > 0;
}

/** Shuts the socket down. This wakes a thread that polls the socket, which closing it would not. */
export function shutDownSocket(fd: number): void {
  libc().shutdown(fd, SHUT_RDWR);
}
