/** Reads and writes plain text on the clipboard, which the system keeps after we exit. */
import { AgentError } from "../../core/errors.ts";
import { nativeBytes } from "../library.ts";
import { Pool, type Ref } from "./pool.ts";
import { cf, services } from "./symbols.ts";

const TEXT_FLAVOR = "public.utf8-plain-text";
const FIRST_ITEM = 1n;

function openPasteboard(pool: Pool): Ref {
  const board = pool.ownCopied((out) =>
    services().PasteboardCreate(pool.string("com.apple.pasteboard.clipboard"), out)
  );
  if (!board) {
    throw new AgentError({
      goal: "reach the clipboard",
      found: "this session has none",
      hint: "Run Deskhand in a logged-in desktop.",
    });
  }
  services().PasteboardSynchronize(board);
  return board;
}

export function readClipboard(): string {
  using pool = new Pool();
  const [board, count, item] = [openPasteboard(pool), new BigUint64Array(1), new BigUint64Array(1)];
  services().PasteboardGetItemCount(board, count);
  if (!count[0] || services().PasteboardGetItemIdentifier(board, FIRST_ITEM, item)) return "";
  const data = pool.ownCopied((out) =>
    services().PasteboardCopyItemFlavorData(board, item[0], pool.string(TEXT_FLAVOR), out)
  );
  if (!data) return "";
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(
    nativeBytes(cf().CFDataGetBytePtr(data), Number(cf().CFDataGetLength(data))),
  );
}

export function writeClipboard(text: string): void {
  using pool = new Pool();
  const [board, bytes] = [openPasteboard(pool), new TextEncoder().encode(text)];
  const data = pool.ownCreated(cf().CFDataCreate(null, bytes, BigInt(bytes.length)));
  let status = services().PasteboardClear(board);
  if (!status) {
    status = services().PasteboardPutItemFlavor(board, FIRST_ITEM, pool.string(TEXT_FLAVOR), data, 0);
  }
  if (status) {
    throw new AgentError({
      goal: "write the clipboard",
      found: `macOS gave the error ${status}`,
      hint: "Try again.",
    });
  }
}
