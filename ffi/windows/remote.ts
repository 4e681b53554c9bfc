/**
 * Sends messages to the common controls, which take addresses in their own program's memory. The requests go
 * through a buffer that is allocated in that program.
 */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { type Layout, LAYOUTS, LAYOUTS_32, WIN } from "./constants.ts";
import { clientToScreen, processOf } from "./handles.ts";
import { type Bytes, fromWide, ownHandle, readRect, Struct } from "./memory.ts";
import { sendMessage } from "./messages.ts";
import { kernel32 } from "./symbols.ts";

const BUFFER_SIZE = 16_384;
const PAGE_SIZE = 4096;
/** The offset of a text in the buffer, after the struct that points to it. */
export const TEXT_OFFSET = 128;
export const MAX_ITEM_TEXT = 2000;
const RIGHTS = WIN.PROCESS_QUERY_LIMITED_INFORMATION | WIN.PROCESS_VM_OPERATION | WIN.PROCESS_VM_READ |
  WIN.PROCESS_VM_WRITE;

type StructName = keyof typeof LAYOUTS_32;
type Values = Record<string, number | bigint>;

export interface RemoteRequest {
  hwnd: bigint;
  message: number;
  index: number;
}

class RemoteBuffer implements Disposable {
  readonly address: bigint;
  readonly #process: Disposable & { handle: bigint };
  readonly #is32Bit: boolean;
  /** A message has gone unanswered, and the program may still write to the buffer. */
  isAbandoned = false;

  constructor(pid: number, size: number) {
    const kernel = kernel32();
    const process = ownHandle(kernel.OpenProcess(RIGHTS, 0, pid));
    const address = process &&
      kernel.VirtualAllocEx(process.handle, 0n, BigInt(size), WIN.MEM_COMMIT, WIN.PAGE_READWRITE);
    if (!address) {
      process?.[Symbol.dispose]();
      throw new AgentError({
        goal: "read the control",
        found: "its program has ended or is protected",
        code: "gone",
      });
    }
    const is32Bit = new Int32Array(1);
    kernel.IsWow64Process(process.handle, is32Bit);
    this.address = address;
    this.#process = process;
    this.#is32Bit = !!is32Bit[0];
  }

  get textAddress(): bigint {
    return this.address + BigInt(TEXT_OFFSET);
  }

  layoutOf(struct: StructName): Layout {
    return (this.#is32Bit ? LAYOUTS_32 : LAYOUTS)[struct];
  }

  /** Writes to the start of the buffer, and empties the text that an earlier request has left there. */
  write(bytes: Bytes): void {
    const padded = new Uint8Array(Math.max(bytes.length, TEXT_OFFSET + 2));
    padded.set(bytes);
    kernel32().WriteProcessMemory(this.#process.handle, this.address, padded, BigInt(padded.length), null);
  }

  read(length: number, address = this.address): Bytes {
    const bytes = new Uint8Array(length);
    kernel32().ReadProcessMemory(this.#process.handle, address, bytes, BigInt(length), null);
    return bytes;
  }

  /** Reads page by page, since a text that the control owns may end just before unreadable memory. */
  readText(address: bigint, maxLength = MAX_ITEM_TEXT): string {
    const bytes = new Uint8Array(2 * maxLength);
    const inFirstPage = Math.min(bytes.length, PAGE_SIZE - Number(address % BigInt(PAGE_SIZE)));
    bytes.set(this.read(inFirstPage, address));
    if (inFirstPage < bytes.length && fromWide(bytes).length >= inFirstPage >> 1) {
      bytes.set(this.read(bytes.length - inFirstPage, address + BigInt(inFirstPage)), inFirstPage);
    }
    return fromWide(bytes);
  }

  send(
    deadline: Deadline,
    hwnd: bigint,
    message: number,
    wParam: number | bigint,
    lParam = this.address,
  ): number {
    this.isAbandoned = true;
    const result = sendMessage(deadline, hwnd, message, wParam, lParam);
    this.isAbandoned = false;
    return result;
  }

  [Symbol.dispose](): void {
    if (!this.isAbandoned) kernel32().VirtualFreeEx(this.#process.handle, this.address, 0n, WIN.MEM_RELEASE);
    this.#process[Symbol.dispose]();
  }
}

/** While `sharingBuffers` is in force, the buffer of each process. */
let shared: { byProcess: Map<number, RemoteBuffer>; owner: DisposableStack } | undefined;

/** Lets all requests to a program use one buffer until the result is disposed. The caller must not await meanwhile. */
export function sharingBuffers(): Disposable {
  const owner = new DisposableStack();
  if (shared) return owner;
  shared = { byProcess: new Map(), owner };
  owner.defer(() => shared = undefined);
  return owner;
}

/** Lends `work` a buffer of at least `size` bytes in the program of the window. */
export function withRemoteBuffer<T>(hwnd: bigint, work: (buffer: RemoteBuffer) => T, size = BUFFER_SIZE): T {
  const pid = processOf(hwnd);
  if (!shared || size > BUFFER_SIZE) {
    using buffer = new RemoteBuffer(pid, Math.max(size, BUFFER_SIZE));
    return work(buffer);
  }
  let buffer = shared.byProcess.get(pid);
  if (!buffer || buffer.isAbandoned) {
    buffer = shared.owner.use(new RemoteBuffer(pid, BUFFER_SIZE));
    shared.byProcess.set(pid, buffer);
  }
  return work(buffer);
}

interface Answer {
  result: number;
  /** Reads a field of the struct, as the control has left it. */
  field(name: string): number;
  /** The text of a struct that has `pszText`. */
  text: string;
}

/** Sends a struct, in the layout for a 32-bit or a 64-bit program. */
export function remoteStruct(
  deadline: Deadline,
  { hwnd, message, index }: RemoteRequest,
  struct: StructName,
  values: Values = {},
): Answer {
  return withRemoteBuffer(hwnd, (buffer) => {
    const layout = buffer.layoutOf(struct);
    const hasText = "pszText" in layout.fields;
    const room: Values = hasText ? { pszText: buffer.textAddress, cchTextMax: MAX_ITEM_TEXT } : {};
    buffer.write(new Struct(layout, { ...values, ...room }).bytes);
    const result = buffer.send(deadline, hwnd, message, index);
    const bytes = buffer.read(layout.size);
    const unsigned = (name: string): bigint => {
      const [offset, size] = layout.fields[name];
      return bytes.subarray(offset, offset + size).reduceRight((sum, byte) => sum << 8n | BigInt(byte), 0n);
    };
    return {
      result,
      field: (name) => Number(BigInt.asIntN(32, unsigned(name))),
      // A control may point the struct to a text of its own, and not copy that text.
      text: hasText ? buffer.readText(unsigned("pszText")) : "",
    };
  });
}

export function remoteText(...args: Parameters<typeof remoteStruct>): string {
  return remoteStruct(...args).text;
}

/** Returns a rectangle in client coordinates. Some messages take their `argument` in the rectangle that they fill. */
export function remoteRect(
  deadline: Deadline,
  { hwnd, message, index }: RemoteRequest,
  argument: Bytes = new Uint8Array(),
): Rect | undefined {
  return withRemoteBuffer(hwnd, (buffer) =>
    readRect((rect) => {
      buffer.write(argument);
      const result = buffer.send(deadline, hwnd, message, index);
      rect.set(buffer.read(rect.length));
      return result;
    }));
}

/** Like `remoteRect`, in pixels of the screen. */
export function remoteBounds(deadline: Deadline, request: RemoteRequest, argument?: Bytes): Rect | undefined {
  const rect = remoteRect(deadline, request, argument);
  return rect && clientToScreen(request.hwnd, rect);
}
