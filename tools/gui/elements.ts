/** Tools that act on an element. */
import { z } from "zod";

import type { ActionResult } from "../../core/action.ts";
import { descendants, type Role } from "../../core/element.ts";
import { describePattern, type Pattern } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import type { Plan } from "../../core/tool.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { fill } from "../../desktop/fill.ts";
import { isTextField } from "../../desktop/focus.ts";
import { focus } from "../../desktop/keyboard.ts";
import { describeMatch, type Match } from "../../desktop/match.ts";
import { MAX_TEXT } from "../../desktop/read-back.ts";
import { selectOption } from "../../desktop/select-option.ts";
import { selectText } from "../../desktop/select-text.ts";
import { setNumber } from "../../desktop/set-number.ts";
import { setState } from "../../desktop/set-state.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { checkControl } from "./control-checks.ts";
import { menuTool, planItemChecks } from "./menu.ts";
import { planPointing } from "./pointer.ts";
import { pointerTarget } from "./pointer-target.ts";

import { elementTarget, findOperableElement, pattern, planOnElement, queueKey, target } from "./target.ts";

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

export const elementTools = [fillTool, select, menuTool, element];
