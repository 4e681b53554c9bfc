/** Tools that act on an element or a menu. */
import { z } from "zod";

import { combineRisks, type Risk } from "../../core/risk.ts";
import { describePattern, type Pattern, plainName } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import { fill } from "../../desktop/fill.ts";
import { focus } from "../../desktop/keyboard.ts";
import { describeMatch } from "../../desktop/match.ts";
import { chooseMenu } from "../../desktop/menus.ts";
import type { ItemCheck } from "../../desktop/pick-item.ts";
import { findOpenPopups } from "../../desktop/popups.ts";
import { MAX_TEXT } from "../../desktop/read-back.ts";
import { selectOption } from "../../desktop/select-option.ts";
import { selectText } from "../../desktop/select-text.ts";
import { setNumber } from "../../desktop/set-number.ts";
import { setState } from "../../desktop/set-state.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { refuseUnannouncedRisk } from "./control-checks.ts";
import { planPointing } from "./pointer.ts";
import { pointerTarget } from "./pointer-target.ts";

import {
  elementTarget,
  findOperableElement,
  pattern,
  planOnElement,
  planOnWindow,
  queueKey,
  scope,
  target,
} from "./target.ts";

/**
 * Checks a path of items that show only while the action runs. Returns the risk that the plan announces, and
 * the check for each item that is really found.
 */
function planItemChecks(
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

const fillTool = guiTool.change({
  name: "gui_fill",
  secretArgs: ["value"],
  checksItself: true,
  listedArgs: ["cell"],
  description:
    "Set a field's or a cell's text, a slider's number or a checkbox (true or false), and read it back.",
  input: z.strictObject({
    ...target,
    value: z.union([z.string().max(MAX_TEXT), z.number(), z.boolean()]),
    via: z.enum(["accessibility"]).optional(),
  }),
  queueKey,
  async plan({ value, via, ...args }, call) {
    if (typeof value === "boolean") {
      return await planOnElement(
        args,
        call,
        value ? "check" : "uncheck",
        (desktop, match) => setState(desktop, call.deadline, match, "checked", value, { via }),
        { presses: value },
      );
    }
    const desktop = await call.desktop();
    const match = await findOperableElement(desktop, call, elementTarget(args, "fill"), "fill");
    const { role, states } = match.element;
    const isPassword = states.includes("password");
    if (isPassword) call.secrets.add(String(value));
    const secret = call.secrets.redact(String(value)) !== String(value);
    const number = Number(value);
    const isNumber = typeof value === "number" || value.trim() !== "" && Number.isFinite(number);
    if (isNumber && (role === "slider" || role === "spinbutton")) {
      return {
        summary: `set ${describeMatch(match)} to ${number}`,
        run: () => setNumber(desktop, call.deadline, match, number, { via }),
      };
    }
    return {
      summary: `fill ${describeMatch(match)} with ${isPassword ? "a password" : quote(String(value))}`,
      run: () => fill(desktop, call.deadline, match, String(value), { via, secret }),
    };
  },
});

const select = guiTool.change({
  name: "gui_select",
  description:
    "Choose an option (value) of a drop-down, list, table or row of tabs, or select a phrase of a text.",
  input: z.strictObject({
    ...target,
    value: pattern.optional(),
    phrase: z.string().min(1).max(MAX_TEXT).optional(),
    occurrence: z.int().min(0).optional(),
  }).refine(
    ({ value, phrase }) => (value === undefined) !== (phrase === undefined),
    "give either value or phrase",
  ),
  queueKey,
  async plan({ value, phrase, occurrence, ...args }, call) {
    if (value === undefined) {
      return await planOnElement(
        args,
        call,
        `select ${quote(phrase!)} in`,
        (desktop, match) => selectText(desktop, call.deadline, match, { phrase: phrase!, occurrence }),
      );
    }
    const { risk, check } = planItemChecks(call, [value]);
    const verb = `select ${describePattern(value)} in`;
    const plan = await planOnElement(
      args,
      call,
      verb,
      (desktop, match) =>
        desktop.exclusive(
          call.deadline,
          () => selectOption(desktop, call.deadline, match, value, check),
        ),
    );
    return { ...plan, risk };
  },
});

const menu = guiTool.change({
  name: "gui_menu",
  description:
    'Choose a menu item by its path, such as ["File", "Save As"], from the menu bar or an open menu.',
  input: z.strictObject({ ...scope, path: z.array(pattern).min(1).max(8) }),
  queueKey,
  async plan(args, call) {
    const { risk, check } = planItemChecks(call, args.path, {
      startsInMenuBar: args.path.length === 1 && !await hasOpenMenu(call),
    });
    const verb = `choose ${args.path.map(describePattern).join(" > ")} in`;
    const plan = await planOnWindow(
      args,
      call,
      verb,
      (desktop, window) =>
        desktop.exclusive(call.deadline, () => chooseMenu(desktop, call.deadline, window, args.path, check)),
    );
    return { ...plan, risk };
  },
});

const element = guiTool.change({
  name: "gui_element",
  description: "Hover over, focus, expand or collapse an element.",
  unlisted: true,
  input: z.strictObject({ ...pointerTarget, action: z.enum(["hover", "focus", "expand", "collapse"]) }),
  queueKey,
  plan: ({ action, ...args }, call) =>
    action === "hover"
      ? planPointing(args, call, "hover over")
      : planOnElement(args, call, action, async (desktop, match) => {
        if (action === "focus") {
          const notYet = await focus(desktop, call.deadline, match);
          return notYet ?? { effect: "confirmed" } as const;
        }
        return await setState(desktop, call.deadline, match, "expanded", action === "expand");
      }),
});

export const elementTools = [fillTool, select, menu, element];
