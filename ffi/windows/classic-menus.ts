/** A window's menu bar and its open menus. */
import type { Deadline } from "../../core/deadline.ts";
import { indices, mnemonicOf, type Part, withoutMnemonic } from "./classic-part.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { windowRect } from "./handles.ts";
import { readRect, readWide, Struct } from "./memory.ts";
import { sendForHandle } from "./messages.ts";
import { user32 } from "./symbols.ts";

const MAX_ITEM_LENGTH = 512;

function describeMenuItem(hwnd: bigint, menu: bigint, index: number, inBar: boolean): Part | undefined {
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
    (bytes, capacity) => user32().GetMenuStringW(menu, index, bytes, capacity, WIN.MF_BYPOSITION),
  );
  // An item that is not checked gives no sign that it could be.
  const checked = !!(info.number("fState") & WIN.MFS_CHECKED);
  const radio = !!(info.number("fType") & WIN.MFT_RADIOCHECK);
  let role: Part["role"] = "menuitem";
  if (radio) role = "menuitemradio";
  else if (checked) role = "menuitemcheckbox";
  return {
    hwnd,
    item: `menu${menu}.${index}`,
    role,
    name: withoutMnemonic(text.split("\t")[0]),
    states: [
      (checked || radio) && "checkable",
      checked && "checked",
      !!(info.number("fState") & WIN.MFS_DISABLED) && "disabled",
    ],
    inFrame: true,
    shortcuts: mnemonicOf(text),
    reread(later) {
      const currentMenu = inBar ? user32().GetMenu(hwnd) : popupMenuHandle(later, hwnd);
      return currentMenu === menu ? describeMenuItem(hwnd, menu, index, inBar) : undefined;
    },
    bounds: () => readRect((bytes) => user32().GetMenuItemRect(inBar ? hwnd : 0n, menu, index, bytes)),
  };
}

function popupMenuHandle(deadline: Deadline, popup: bigint): bigint {
  return BigInt.asUintN(64, sendForHandle(deadline, popup, WIN.MN_GETHMENU));
}

/** Describes a window's menu bar, or the menu in a popup. Returns `undefined` if no item can be read. */
export function describeMenu(deadline: Deadline, hwnd: bigint, role: "menubar" | "menu"): Part | undefined {
  const inBar = role === "menubar";
  const menu = inBar ? user32().GetMenu(hwnd) : popupMenuHandle(deadline, hwnd);
  const parts = indices(0, user32().GetMenuItemCount(menu)).flatMap((index) =>
    describeMenuItem(hwnd, menu, index, inBar) ?? []
  );
  if (!parts.length) return undefined;
  return {
    hwnd,
    item: role,
    role,
    name: "",
    states: [],
    inFrame: true,
    reread: (later) => describeMenu(later, hwnd, role),
    bounds() {
      const [frame, first] = [windowRect(hwnd), parts[0].bounds()];
      if (!inBar) return frame;
      return first && { ...first, width: frame.width - 2 * (first.x - frame.x) };
    },
    items: () => ({ parts }),
  };
}
