/** Tools that act on an element or a menu. */
import { z } from "zod";

import type { ActionResult } from "../../core/action.ts";
import { descendants, type Role } from "../../core/element.ts";
import { combineRisks, type Risk } from "../../core/risk.ts";
import { describePattern, type Pattern, plainName } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import type { Plan } from "../../core/tool.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { fill } from "../../desktop/fill.ts";
import { isTextField } from "../../desktop/focus.ts";
import { focus } from "../../desktop/keyboard.ts";
import { describeMatch, type Match } from "../../desktop/match.ts";
import { chooseMenu } from "../../desktop/menus.ts";
import type { ItemCheck } from "../../desktop/pick-item.ts";
import { findOpenPopups } from "../../desktop/popups.ts";
import { MAX_TEXT } from "../../desktop/read-back.ts";
import { selectOption } from "../../desktop/select-option.ts";
import { selectText } from "../../desktop/select-text.ts";
import { setNumber } from "../../desktop/set-number.ts";
import { setState } from "../../desktop/set-state.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { checkControl, refuseUnannouncedRisk } from "./control-checks.ts";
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

const TOGGLE_ROLES: ReadonlySet<Role> = new Set(["checkbox", "radio", "switch"]);
const MAX_FIELDS = 200;

/** Plans to choose an option in a control that has been found. */
function planSelection(desktop: Desktop, call: GuiCall, match: Match, option: Pattern): Plan<ActionResult> {
  const { risk, check } = planItemChecks(call, [option]);
  return {
    summary: `select ${describePattern(option)} in ${describeMatch(match)}`,
    risk,
    run: () =>
      desktop.exclusive(call.deadline, () => selectOption(desktop, call.deadline, match, option, check)),
  };
}

const fillValue = z.union([z.string().max(MAX_TEXT), z.number(), z.boolean()]);

const fillTool = guiTool.change({
  name: "gui_fill",
  inputKind: () => "value",
  secretArgs: ["value", "fields"],
  checksItself: true,
  listedArgs: ["role", "name", "label", "cell"],
  argsForSmallModels: ["app", "name", "ref", "value"],
  description: "Set a field, cell, drop-down, slider or checkbox, and read it back.",
  input: z.strictObject({
    ...target,
    value: fillValue.optional().describe('text, number, "true" or "false"'),
    fields: z.array(z.strictObject({ ...target, value: fillValue.describe("its value") })).min(1).max(
      MAX_FIELDS,
    ).optional()
      .describe("several in turn, in place of value"),
    via: z.enum(["accessibility"]).optional(),
  }).refine(
    ({ value, fields }) => (value === undefined) !== (fields === undefined),
    "give either value or fields",
  ),
  // What is given beside `fields`, such as the app or a table, applies to each field.
  split: ({ fields, ...common }) =>
    fields?.map((field, index) => ({
      label: `field ${index + 1} of ${fields.length}`,
      args: { ...common, ...field },
    })),
  queueKey,
  async plan({ value: given, fields: _, via, ...args }, call) {
    const value = given!;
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
    if (TOGGLE_ROLES.has(role) && /^(true|false)$/i.test(String(value))) {
      const isOn = String(value).toLowerCase() === "true";
      return {
        summary: `${isOn ? "check" : "uncheck"} ${describeMatch(match)}`,
        risk: isOn ? checkControl(desktop, call, match.element) : undefined,
        run: () => setState(desktop, call.deadline, match, "checked", isOn, { via }),
      };
    }
    const takesText = [match.element, ...descendants(match.element)].some(isTextField);
    if (role === "combobox" && !takesText && !via) return planSelection(desktop, call, match, String(value));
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
  inputKind: () => "value",
  listedArgs: ["role", "name"],
  description: "Choose an option of a drop-down, list, table or row of tabs, or select text.",
  input: z.strictObject({
    ...target,
    value: pattern.optional().describe("the option"),
    phrase: z.string().min(1).max(MAX_TEXT).optional().describe("the text to select"),
    occurrence: z.int().min(0).optional().describe("of the phrase, from 0"),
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
    // A denied option is refused before its control is looked for.
    if (typeof value === "string") call.controls.permit(value);
    const verb = `select ${describePattern(value)} in`;
    const desktop = await call.desktop();
    return planSelection(
      desktop,
      call,
      await findOperableElement(desktop, call, elementTarget(args, verb), verb),
      value,
    );
  },
});

const menu = guiTool.change({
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
