/** The common controls take addresses in their own program's memory, so a question borrows some there. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { type Layout, LAYOUTS, LAYOUTS_32, WIN } from "./constants.ts";
import { processOf } from "./handles.ts";
import { type Bytes, fromWide, owned, readRect, Struct } from "./memory.ts";
import { ask } from "./messages.ts";
import { kernel32 } from "./symbols.ts";

const ROOM = 4096;
/** Where the text lies, behind the struct that points to it. */
const TEXT_AT = 128;
const RIGHTS = WIN.PROCESS_QUERY_LIMITED_INFORMATION | WIN.PROCESS_VM_OPERATION | WIN.PROCESS_VM_READ |
  WIN.PROCESS_VM_WRITE;

export interface Question {
  hwnd: bigint;
  message: number;
  index: number;
}

function exchange(
  deadline: Deadline,
  { hwnd, message, index }: Question,
  build: (address: bigint, narrow: boolean) => Bytes,
): { result: number; bytes: Bytes } {
  const kernel = kernel32();
  using process = owned(kernel.OpenProcess(RIGHTS, 0, processOf(hwnd)));
  const address = process &&
    kernel.VirtualAllocEx(process.handle, 0n, BigInt(ROOM), WIN.MEM_COMMIT, WIN.PAGE_READWRITE);
  if (!address) {
    throw new AgentError({
      goal: "read the control",
      found: "its program has ended or is protected",
      code: "gone",
    });
  }
  const narrow = new Int32Array(1);
  kernel.IsWow64Process(process.handle, narrow);
  const sent = build(address, !!narrow[0]);
  kernel.WriteProcessMemory(process.handle, address, sent, BigInt(sent.length), null);
  // Without an answer the memory stays: the program may still write to it.
  const result = ask(deadline, hwnd, message, index, address);
  const bytes = new Uint8Array(ROOM);
  kernel.ReadProcessMemory(process.handle, address, bytes, BigInt(ROOM), null);
  kernel.VirtualFreeEx(process.handle, address, 0n, WIN.MEM_RELEASE);
  return { result, bytes };
}

export function remoteText(
  deadline: Deadline,
  question: Question,
  struct: keyof typeof LAYOUTS_32,
  values: Record<string, number>,
): string {
  const { bytes } = exchange(deadline, question, (address, narrow) => {
    const layout: Layout = (narrow ? LAYOUTS_32 : LAYOUTS)[struct];
    return new Struct(layout, {
      ...values,
      pszText: address + BigInt(TEXT_AT),
      cchTextMax: (ROOM - TEXT_AT) / 2,
    }).bytes;
  });
  return fromWide(bytes.subarray(TEXT_AT));
}

/** Some messages take their arguments in the rectangle that they fill. */
export function remoteRect(
  deadline: Deadline,
  question: Question,
  values: { left?: number; top?: number } = {},
): Rect | undefined {
  return readRect((rect) => {
    const { result, bytes } = exchange(deadline, question, () => new Struct(LAYOUTS.RECT, values).bytes);
    rect.set(bytes.subarray(0, rect.length));
    return result;
  });
}
