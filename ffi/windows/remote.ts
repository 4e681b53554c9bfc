/**
 * Sends messages to the common controls, which take addresses in their own program's memory. Each request
 * allocates a buffer in that program.
 */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { type Layout, LAYOUTS, LAYOUTS_32, WIN } from "./constants.ts";
import { processOf } from "./handles.ts";
import { type Bytes, fromWide, ownHandle, readRect, Struct } from "./memory.ts";
import { sendMessage } from "./messages.ts";
import { kernel32 } from "./symbols.ts";

const BUFFER_SIZE = 4096;
/** The offset of the text in the buffer, after the struct that points to it. */
const TEXT_OFFSET = 128;
const RIGHTS = WIN.PROCESS_QUERY_LIMITED_INFORMATION | WIN.PROCESS_VM_OPERATION | WIN.PROCESS_VM_READ |
  WIN.PROCESS_VM_WRITE;

export interface RemoteRequest {
  hwnd: bigint;
  message: number;
  index: number;
}

function sendWithRemoteBuffer(
  deadline: Deadline,
  { hwnd, message, index }: RemoteRequest,
  build: (address: bigint, is32Bit: boolean) => Bytes,
): { result: number; bytes: Bytes } {
  const kernel = kernel32();
  using process = ownHandle(kernel.OpenProcess(RIGHTS, 0, processOf(hwnd)));
  const address = process &&
    kernel.VirtualAllocEx(process.handle, 0n, BigInt(BUFFER_SIZE), WIN.MEM_COMMIT, WIN.PAGE_READWRITE);
  if (!address) {
    throw new AgentError({
      goal: "read the control",
      found: "its program has ended or is protected",
      code: "gone",
    });
  }
  const is32Bit = new Int32Array(1);
  kernel.IsWow64Process(process.handle, is32Bit);
  const sent = build(address, !!is32Bit[0]);
  kernel.WriteProcessMemory(process.handle, address, sent, BigInt(sent.length), null);
  // If no answer comes, the buffer is not freed, since the program may still write to it.
  const result = sendMessage(deadline, hwnd, message, index, address);
  const bytes = new Uint8Array(BUFFER_SIZE);
  kernel.ReadProcessMemory(process.handle, address, bytes, BigInt(BUFFER_SIZE), null);
  kernel.VirtualFreeEx(process.handle, address, 0n, WIN.MEM_RELEASE);
  return { result, bytes };
}

export function remoteText(
  deadline: Deadline,
  request: RemoteRequest,
  struct: keyof typeof LAYOUTS_32,
  values: Record<string, number>,
): string {
  const { bytes } = sendWithRemoteBuffer(deadline, request, (address, is32Bit) => {
    const layout: Layout = (is32Bit ? LAYOUTS_32 : LAYOUTS)[struct];
    return new Struct(layout, {
      ...values,
      pszText: address + BigInt(TEXT_OFFSET),
      cchTextMax: (BUFFER_SIZE - TEXT_OFFSET) / 2,
    }).bytes;
  });
  return fromWide(bytes.subarray(TEXT_OFFSET));
}

/** Some messages take their arguments in the rectangle that they fill. */
export function remoteRect(
  deadline: Deadline,
  request: RemoteRequest,
  values: { left?: number; top?: number } = {},
): Rect | undefined {
  return readRect((rect) => {
    const { result, bytes } = sendWithRemoteBuffer(
      deadline,
      request,
      () => new Struct(LAYOUTS.RECT, values).bytes,
    );
    rect.set(bytes.subarray(0, rect.length));
    return result;
  });
}
