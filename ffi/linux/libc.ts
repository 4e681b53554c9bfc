import { library } from "../library.ts";

export const libc = library("libc.so.6", {
  poll: { parameters: ["buffer", "usize", "i32"], result: "i32" },
  pollOffThread: { name: "poll", parameters: ["buffer", "usize", "i32"], result: "i32", nonblocking: true },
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

function pollEntry(fd: number, events: number): Int32Array<ArrayBuffer> {
  return new Int32Array([fd, events]);
}

/** Waits, with the event loop free, until the socket can be read (or written), or `ms` have passed. */
export async function socketReady(fd: number, ms: number, alsoWritable = false): Promise<void> {
  await libc().pollOffThread(pollEntry(fd, POLLIN | (alsoWritable ? POLLOUT : 0)), 1n, Math.ceil(ms));
}

export function socketReadable(fd: number): boolean {
  return libc().poll(pollEntry(fd, POLLIN), 1n, 0) > 0;
}

export function socketClosed(fd: number): boolean {
  return libc().poll(pollEntry(fd, POLLRDHUP), 1n, 0) > 0;
}

/** Wakes whoever waits on the socket, which closing it would not. */
export function hangUp(fd: number): void {
  libc().shutdown(fd, SHUT_RDWR);
}
