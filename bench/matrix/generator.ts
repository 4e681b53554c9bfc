/**
 * Makes rounds of actions. A round starts from a form that has just been reset, and depends only on its
 * seed, its toolkit and its number, so it can be repeated alone.
 */
import {
  type Control,
  controlNamed,
  type Disturbance,
  DISTURBANCES,
  has,
  holdsText,
  isBySight,
  type Kind,
  ROWS_IN_VIEW,
  SLIDER_MAX,
  SPIN_MAX,
  TARGETS,
  type ToolkitName,
} from "./form.ts";
import { Random } from "./random.ts";
import { plainWords, textFor } from "./texts.ts";

export type Verb =
  | "fill"
  | "type"
  | "press"
  | "click"
  | "dblclick"
  | "check"
  | "select"
  | "setValue"
  | "menu";

export interface Action {
  verb: Verb;
  /** The label of the control. */
  control: string;
  /** The text, key, number, option or row. For a check box, "true" or "false". */
  value: string;
  /** The action presses the row's "Mark" button by a snapshot's ref. All rows have a button of that name. */
  byRef?: boolean;
  /** `after` counts typed characters. With 0, the disturbance comes just before the action. */
  disturbance?: { name: Disturbance; after: number };
}

const VERBS: Record<Kind, Verb[]> = {
  text: ["fill", "type"],
  password: ["fill", "type"],
  multiline: ["fill", "type"],
  rich: ["fill", "type"],
  spin: ["setValue", "fill"],
  slider: ["setValue"],
  checkbox: ["check", "click"],
  radio: ["check", "click"],
  dropdown: ["select"],
  list: ["select", "click", "dblclick"],
  tabs: ["select", "click"],
  button: ["click", "dblclick"],
  menu: ["menu"],
  rows: ["click"],
};
const ROUND_LENGTH = 10;
const DISTURBED_ROUNDS_PERCENT = 40;
const SAVE: Action = { verb: "click", control: "Save", value: "" };

/** A Qt field with a mask overwrites at the caret, so typing into a mask has no one right outcome. */
function verbsFor({ kind, way }: Control): Verb[] {
  return way === "mask" ? ["fill"] : VERBS[kind];
}

/** The manual says that sight makes out no numbers to set and no containers to select in. */
export function isBeyondSight({ kind }: Control, verb: Verb): boolean {
  return verb === "setValue" || verb === "select" && kind !== "dropdown";
}

class Generator {
  readonly random: Random;
  readonly bySight: boolean;
  readonly controls: Control[];

  constructor(toolkit: ToolkitName, seed: string) {
    this.random = new Random(`${toolkit} ${seed}`);
    this.bySight = isBySight(toolkit);
    this.controls = TARGETS.filter((control) => has(toolkit, control));
  }

  value(control: Control, unfit = false): string {
    const { random, bySight } = this;
    if (holdsText(control)) return textFor(random, control, { bySight, unfit });
    if (control.kind === "spin") return String(random.between(0, SPIN_MAX));
    if (control.kind === "slider") return String(random.between(0, SLIDER_MAX));
    if (control.kind === "checkbox") return String(random.chance(50));
    return random.pick(
      control.kind === "rows" && bySight ? control.options.slice(0, ROWS_IN_VIEW) : control.options,
    );
  }

  /** Returns the action that makes the program take what was put into the control, if it needs one. */
  commit({ kind, way, label }: Control, verb: Verb): Action[] {
    if (way === "enter") return [{ verb: "press", control: label, value: "Enter" }];
    return way === "leave" || kind === "spin" && verb === "fill" ? [SAVE] : [];
  }

  /** Returns one random action, and what a person would often do right after it. */
  phrase(): Action[] {
    const { random } = this;
    const control = random.pick(this.controls);
    const verb = random.pick(verbsFor(control));
    if (this.bySight && isBeyondSight(control, verb)) return [];
    const empties = verb === "fill" && holdsText(control) && random.chance(8);
    const value = empties ? "" : this.value(control, random.chance(15));
    const action: Action = { verb, control: control.label, value };
    if (random.chance(2)) {
      action.disturbance = { name: "busy", after: holdsText(control) ? random.between(0, 2) : 0 };
    }
    if (control.kind === "rows" && random.chance(30)) action.byRef = true;
    const press = (key: string): Action => ({ verb: "press", control: control.label, value: key });
    // The second click must not merge with the first into a double click.
    if (verb === "click" && random.chance(25)) return [action, { verb, control: control.label, value }];
    if (control.label === "City" && random.chance(30)) return [action, press("Tab")];
    const editable = control.kind === "text" && ["change", "edit"].includes(control.way);
    if (editable && /\w$/.test(value) && random.chance(25)) return [action, press("Backspace")];
    return random.chance(70) ? [action, ...this.commit(control, verb)] : [action];
  }

  disturbed(name: Disturbance, verb = this.random.pick<Verb>(["fill", "type"])): Action {
    const { random } = this;
    if (name === "shift" || name === "reuse" || name === "timer") {
      const value = this.value(controlNamed("Offices"));
      return {
        verb: "click",
        control: "Offices",
        value,
        byRef: name !== "timer",
        disturbance: { name, after: 0 },
      };
    }
    // The text has spaces, which would press the dialog's default button.
    const control = random.pick(["Customer", "Comments"]);
    const value = plainWords(random, this.bySight ? 2 : 4);
    return { verb, control, value, disturbance: { name, after: random.between(1, 4) } };
  }
}

/** A disturbance that leaves the form in another state comes only in a round's last action. */
export function randomRound(
  toolkit: ToolkitName,
  { seed, round, disturbances }: { seed: number; round: number; disturbances: Disturbance[] },
): Action[] {
  const generator = new Generator(toolkit, `${seed} ${round}`);
  const { random } = generator;
  const actions: Action[] = [];
  const length = random.between(2, ROUND_LENGTH);
  while (actions.length < length) actions.push(...generator.phrase());
  if (random.chance(DISTURBED_ROUNDS_PERCENT)) {
    const name = random.pick(DISTURBANCES);
    if (disturbances.includes(name)) actions.push(generator.disturbed(name));
  }
  if (!disturbances.includes("busy")) {
    for (const action of actions) if (action.disturbance?.name === "busy") delete action.disturbance;
  }
  return actions;
}

/** Returns rounds that try each control with each of its verbs, and each disturbance. */
export function sweepRounds(toolkit: ToolkitName, seed: number): Action[][] {
  const generator = new Generator(toolkit, `${seed} sweep`);
  const rounds = generator.controls.flatMap((control) =>
    verbsFor(control).flatMap((verb) => {
      let value = generator.value(control);
      while (value && value === control.initial) value = generator.value(control);
      const values = [value];
      if (control.way === "validator" || control.way === "limit") values.push(generator.value(control, true));
      if (control.kind === "rows") values.push(control.options.at(-1)!);
      return values.map((
        value,
      ): Action[] => [{ verb, control: control.label, value }, ...generator.commit(control, verb)]);
    })
  );
  const disturbed = DISTURBANCES.flatMap((name) => {
    const verbs: Verb[] = ["dialog", "focus", "busy"].includes(name) ? ["fill", "type"] : ["click"];
    return verbs.map((verb) => [generator.disturbed(name, verb)]);
  });
  return [...rounds, ...disturbed];
}

export function describeAction({ verb, control, value, byRef, disturbance }: Action): string {
  const shown = value.length > 60 ? `${value.slice(0, 40)}… (${value.length} characters)` : value;
  return [
    `${verb} ${control} ${JSON.stringify(shown)}`,
    byRef && "by ref",
    disturbance && `with ${disturbance.name} after ${disturbance.after}`,
  ].filter(Boolean).join(" ");
}
