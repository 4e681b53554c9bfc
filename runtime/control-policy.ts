/** Decides by a control's name whether it may be operated, and whether that needs a yes. */
import { AgentError } from "../core/errors.ts";
import type { Risk, RiskClass } from "../core/risk.ts";
import { plainName } from "../core/target.ts";
import { fitsParts, quote } from "../core/text.ts";
import { type Meaning, meaningsOf } from "./control-meanings.ts";

/** Patterns match a control's whole name as locators do; `*` stands for any text. */
export interface ControlOptions {
  /** If given, only these controls may be operated. */
  allow?: string[];
  deny?: string[];
  /** Controls that need a yes, besides the built-in ones. */
  confirm?: string[];
  /** With "cautious", controls that send, discard or replace need a yes too. */
  preset?: "default" | "cautious";
}

const USUAL_MEANINGS: Meaning[] = ["delete", "format", "pay", "uninstall"];
const CAUTIOUS_MEANINGS: Meaning[] = [...USUAL_MEANINGS, "send", "discard", "replace"];
/** A longer name is a text, and no more of it is searched for a meaning. */
const MAX_NAME_LENGTH = 300;

/** Whether the whole of a plain name matches the pattern, in which `*` stands for any text. */
function matchesPattern(pattern: string, name: string): boolean {
  return fitsParts(plainName(pattern).split("*"), name);
}

export class ControlPolicy {
  constructor(private readonly options: ControlOptions = {}) {}

  /**
   * Whether a name could be refused, so that controls which are hit without being named must be looked up.
   */
  get hasRestrictions(): boolean {
    return this.options.allow !== undefined || !!this.options.deny?.length;
  }

  /** Throws unless the config lets the control with this name be operated. */
  permit(name: string): void {
    const plain = plainName(name);
    const { allow, deny = [] } = this.options;
    const denial = deny.find((pattern) => matchesPattern(pattern, plain));
    if (denial === undefined && (!allow || allow.some((pattern) => matchesPattern(pattern, plain)))) return;
    const found = denial === undefined
      ? "no pattern of controls.allow in the config fits it"
      : `${quote(denial)} in controls.deny of the config forbids it`;
    throw new AgentError({ goal: `operate the control ${quote(name, 80)}`, found, code: "denied" });
  }

  /**
   * Returns why pressing the control needs a yes, if it does. `isPassive` says that it only opens a menu or
   * sets an option.
   */
  risk(name: string, isPassive = false): Risk | undefined {
    const plain = plainName(name);
    const { confirm = [], preset } = this.options;
    // A name that ends in a colon labels a field, unless the colon is a drive's, as in "Format C:".
    const isLabel = /[:：]\s*$/.test(name) && !/ [a-z]:\s*$/i.test(name);
    const wanted = preset === "cautious" ? CAUTIOUS_MEANINGS : USUAL_MEANINGS;
    const classes: RiskClass[] = isPassive || isLabel
      ? []
      : meaningsOf(plain.slice(0, MAX_NAME_LENGTH), wanted);
    const reason = classes.length
      ? `may ${classes.join(" or ")} something`
      : "is in controls.confirm of the config";
    if (confirm.some((pattern) => matchesPattern(pattern, plain))) classes.push("listed");
    return classes.length ? { classes, reason: `${quote(name, 80)} ${reason}` } : undefined;
  }
}
