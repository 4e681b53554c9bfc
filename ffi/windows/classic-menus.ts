/** A window's menu bar and its open menus. */
import type { Deadline } from "../../core/deadline.ts";
import { indices, type Part, withoutMnemonic } from "./classic-part.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { windowRect } from "./handles.ts";
import { readRect, readWide, Struct } from "./memory.ts";
import { ask } from "./messages.ts";
import { user32 } from "./symbols.ts";

const MAX_ITEM_LENGTH = 512;

function item(hwnd: bigint, menu: bigint, index: number, inBar: boolean): Part | undefined {
  const { MENUITEMINFOW } = LAYOUTS;
  const info = new Struct(MENUITEMINFOW, {
    cbSize: MENUITEMINFOW.size,
    fMask: WIN.MIIM_FTYPE | WIN.MIIM_STATE,
  });
  if (!user32().GetMenuItemInfoW(menu, index, 1, info.bytes) || info.number("fType") & WIN.MFT_SEPARATOR) {
    return undefined;
  }
  const text = readWide(
    MAX_ITEM_LENGTH,
    (bytes, room) => user32().GetMenuStringW(menu, index, bytes, room, WIN.MF_BYPOSITION),
  );
  // Only its check mark shows that an item can have one.
  const checked = !!(info.number("fState") & WIN.MFS_CHECKED);
  const radio = !!(info.number("fType") & WIN.MFT_RADIOCHECK);
  return {
    hwnd,
    item: `menu${menu}.${index}`,
    role: radio ? "menuitemradio" : checked ? "menuitemcheckbox" : "menuitem",
    name: withoutMnemonic(text.split("\t")[0]),
    states: [
      (checked || radio) && "checkable",
      checked && "checked",
      !!(info.number("fState") & WIN.MFS_DISABLED) && "disabled",
    ],
    inFrame: true,
    again: (later) =>
      (inBar ? user32().GetMenu(hwnd) : menuIn(later, hwnd)) === menu
        ? item(hwnd, menu, index, inBar)
        : undefined,
    bounds: () => readRect((bytes) => user32().GetMenuItemRect(inBar ? hwnd : 0n, menu, index, bytes)),
  };
}

function menuIn(deadline: Deadline, popup: bigint): bigint {
  return BigInt.asUintN(64, BigInt(ask(deadline, popup, WIN.MN_GETHMENU)));
}

/** `undefined` if it has no menu that can be read. */
export function menuOf(deadline: Deadline, hwnd: bigint, role: "menubar" | "menu"): Part | undefined {
  const inBar = role === "menubar";
  const menu = inBar ? user32().GetMenu(hwnd) : menuIn(deadline, hwnd);
  const parts = indices(0, user32().GetMenuItemCount(menu)).flatMap((index) =>
    item(hwnd, menu, index, inBar) ?? []
  );
  if (!parts.length) return undefined;
  return {
    hwnd,
    item: role,
    role,
    name: "",
    states: [],
    inFrame: true,
    again: (later) => menuOf(later, hwnd, role),
    bounds() {
      const [frame, first] = [windowRect(hwnd), parts[0].bounds()];
      return inBar ? first && { ...first, width: frame.width - 2 * (first.x - frame.x) } : frame;
    },
    items: () => ({ parts }),
  };
}
