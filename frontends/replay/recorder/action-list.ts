import type { Element } from "../../../core/element.ts";
import type { ControlPolicy } from "../../../runtime/control-policy.ts";
import type { Subject } from "../../../runtime/journal/steps.ts";
import type { RecordedAction } from "../script.ts";
import type { Scene } from "./scene.ts";

/** Where a person made an action. */
export interface Origin {
  scene: Scene;
  element?: Element;
}

export interface Entry extends RecordedAction {
  origin?: Origin;
  /** When the entry was made. */
  at: number;
}

/** Warns of a locator that may find another element when the script runs, and would then not fail. */
function weaknessOf({ target }: Subject, origin?: Origin): string | undefined {
  const { foundBy, name = "" } = origin?.element ?? {};
  if (foundBy === "OCR" && /^(.|\P{L}+)$/u.test(name)) {
    return "Check this step: it goes by a short text that OCR has read, which may be an icon or a changing value.";
  }
  if (!target.steps.some(({ nth }) => nth !== undefined)) return undefined;
  return "Check this step: several elements look alike, so it goes by their order.";
}

/** The actions of a recording and the warnings between them, in order. Later input may still change or remove one. */
export class ActionList {
  readonly items: Entry[] = [];

  constructor(private readonly controls: ControlPolicy) {}

  /** The newest entry that is no wait. */
  get last(): Entry | undefined {
    return this.items.findLast(({ step }) => !step.check);
  }

  add(tool: string, args: Record<string, unknown>, subject: Subject, origin?: Origin): Entry {
    const change = tool !== "gui_wait";
    const step = { arguments: args, change, check: !change, subjects: [subject] };
    const action = { tool, step, origin, warning: weaknessOf(subject, origin), at: performance.now() };
    this.items.push(action);
    return action;
  }

  /** Notes that the action uses the control of this name, which may make it need a yes when the script runs. */
  addRisk(action: Entry, controlName: string): void {
    action.step.risk ??= this.controls.risk(controlName)?.reason;
  }

  /** Notes what the person did that the script does not hold. The same input in a row gives one note, unless each `counts`. */
  addOmission(what: string, origin?: Origin, { counts = false } = {}): Entry {
    const last = this.last;
    const warning = `Not recorded: ${what}.`;
    if (!counts && last?.warning === warning && !last.tool) return last;
    const entry = { tool: "", step: { change: true }, warning, origin, at: performance.now() };
    this.items.push(entry);
    return entry;
  }

  /** Puts a note of what is left out in place of the action. */
  omit(action: Entry, what: string): void {
    Object.assign(action, { tool: "", step: { change: true }, warning: `Not recorded: ${what}.` });
  }

  /** Warns that the action may not do the same when the script runs. */
  addDoubt(action: Entry, why: string): void {
    action.warning = `Check this step: ${why}.`;
  }

  /** Makes the action another call on the same subject, or on `subject`. */
  change(action: Entry, tool: string, args: Record<string, unknown>, subject?: Subject): void {
    action.tool = tool;
    action.warning = weaknessOf(subject ?? action.step.subjects![0], action.origin);
    action.step.arguments = args;
    action.step.subjects = [{ ...subject ?? action.step.subjects![0], position: undefined }];
  }

  remove(...actions: (Entry | undefined)[]): void {
    for (const action of actions) {
      if (action && this.items.includes(action)) this.items.splice(this.items.indexOf(action), 1);
    }
  }
}
