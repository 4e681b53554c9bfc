import type { ControlPolicy } from "../../runtime/control-policy.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import type { RecordedAction } from "./script.ts";

/** The actions of a recording, in order. Later input may still change or remove an action. */
export class ActionList {
  readonly items: RecordedAction[] = [];

  constructor(private readonly controls: ControlPolicy) {}

  get last(): RecordedAction | undefined {
    return this.items.at(-1);
  }

  /** `controlName` decides whether the action will need a yes when the script runs. */
  add(tool: string, args: Record<string, unknown>, subject: Subject, controlName = ""): RecordedAction {
    const change = tool !== "gui_wait";
    const risk = this.controls.risk(controlName)?.reason;
    const action = { tool, step: { arguments: args, change, check: !change, subjects: [subject], risk } };
    this.items.push(action);
    return action;
  }

  /** Notes that the action also uses this control, which may make it need a yes. */
  addRisk(action: RecordedAction, controlName: string): void {
    action.step.risk ??= this.controls.risk(controlName)?.reason;
  }

  remove(action?: RecordedAction): void {
    if (action && this.items.includes(action)) this.items.splice(this.items.indexOf(action), 1);
  }
}
