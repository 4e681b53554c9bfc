/** The tool that chooses a menu item, and the checks of the items on the way to it. */
import { z } from "zod";
import { combineRisks, type Risk } from "../../core/risk.ts";
import { describePattern, type Pattern, plainName } from "../../core/target.ts";
import { menuKeyOf } from "../../core/traits.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { chooseMenu, type MenuHooks } from "../../desktop/menus.ts";
import { traitsOfMenuItem } from "../../desktop/naming.ts";
import type { ItemCheck } from "../../desktop/pick-item.ts";
import { findOpenPopups } from "../../desktop/popups.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { refuseUnannouncedRisk } from "./control-checks.ts";
import { pattern, planOnWindow, queueKey, scope } from "./target.ts";

/**
 * Checks a path of items that show only while the action runs. Returns the risk that the plan announces, and
 * the check for each item that is really found.
 */
export function planItemChecks(
  call: GuiCall,
  names: Pattern[],
  { startsInMenuBar = false } = {},
): { risk?: Risk; check: ItemCheck } {
  for (const name of names) if (typeof name === "string") call.controls.permit(name);
  // An earlier name of the path may turn out to be a command, and not a submenu, so it is checked too.
  // Only "Format" is trusted to open a menu.
  const riskOf = (name: string, isLast: boolean): Risk | undefined =>
    call.controls.risk(
      name,
      (!isLast || startsInMenuBar && names.length === 1) && plainName(name) === "format",
    );
  const texts = names.map((name) => typeof name === "string" ? name : name.regex);
  const risk = combineRisks(
    ...texts.map((text, index) => riskOf(text, index === texts.length - 1)).reverse(),
  );
  return {
    risk,
    check(item, isLast) {
      call.controls.permit(item.name);
      refuseUnannouncedRisk(risk, riskOf(item.name, isLast), item);
    },
  };
}

/** Whether a menu is open, in which a path of items would start. */
async function hasOpenMenu(call: GuiCall): Promise<boolean> {
  const desktop = await call.desktop();
  return (await findOpenPopups(desktop, call.deadline, await desktop.windows(call.deadline))).length > 0;
}

/** A path as the script has it, with its window. */
export interface MenuPath {
  window?: Pattern;
  path: Pattern[];
}

/** Returns the path with the names that earlier calls have healed. */
function currentPath({ healing }: GuiCall, { window, path }: MenuPath): Pattern[] {
  return path.map((name, index) =>
    healing?.renamedItems.get(menuKeyOf(window, path.slice(0, index + 1))) ?? name
  );
}

/** Returns the hooks that record the items' traits, and that heal a missing item. */
function healingHooks(desktop: Desktop, call: GuiCall, written: MenuPath): Omit<MenuHooks, "check"> {
  return {
    onItem(index, item, siblings) {
      const subject = call.subjects?.[0];
      if (subject) (subject.menuItems ??= [])[index] = traitsOfMenuItem(item, siblings);
    },
    replace: call.healing && (async (index, siblings, failure) => {
      const { healMenuItem } = await import("./heal.ts");
      const current = currentPath(call, written);
      return await healMenuItem(desktop, call, { written, current, index, siblings }, failure);
    }),
  };
}

export const menuTool = guiTool.change({
  name: "gui_menu",
  inputKind: () => "click",
  argsForSmallModels: ["app"],
  description: "Choose an item from the menu bar or an open menu.",
  input: z.strictObject({
    ...scope,
    path: z.array(pattern).min(1).max(8).describe('such as ["File", "Save As"]'),
  }),
  queueKey,
  async plan(args, call) {
    const path = currentPath(call, args);
    const { risk, check } = planItemChecks(call, path, {
      startsInMenuBar: path.length === 1 && !await hasOpenMenu(call),
    });
    const verb = `choose ${path.map(describePattern).join(" > ")} in`;
    const plan = await planOnWindow(
      args,
      call,
      verb,
      (desktop, window) =>
        desktop.exclusive(
          call.deadline,
          () =>
            chooseMenu(desktop, call.deadline, window, path, { check, ...healingHooks(desktop, call, args) }),
        ),
    );
    return { ...plan, risk };
  },
});
