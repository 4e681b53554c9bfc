/** The classes of action that need a yes. `--yes=CLASSES` approves some of them. */
import { AgentError } from "./errors.ts";
import { quote } from "./text.ts";

const RISK_CLASSES = [
  "delete",
  "overwrite",
  "format",
  "pay",
  "uninstall",
  "send",
  "discard",
  "replace",
  "listed",
  "command",
  "plugin",
] as const;
export type RiskClass = typeof RISK_CLASSES[number];

/** Why an action needs a yes. */
export interface Risk {
  classes: RiskClass[];
  /** A clause such as "that deletes a file". The journal stores it. */
  reason: string;
  /** The program or the plugin's tool that would run. An "always" from the user covers only that one. */
  subject?: string;
}

/** What is approved beforehand: everything, nothing, or some classes. */
export type Approval = boolean | RiskClass[];

export function approves(approval: Approval | undefined, ...classes: RiskClass[]): boolean {
  return Array.isArray(approval) ? classes.every((name) => approval.includes(name)) : Boolean(approval);
}

/** The risk of an action that has all of these. Each one that adds a class adds its reason. */
export function combineRisks(...risks: (Risk | undefined)[]): Risk | undefined {
  const present = risks.filter((risk) => risk !== undefined);
  if (!present.length) return undefined;
  return present.reduce((all, { classes, reason }) =>
    approves(all.classes, ...classes)
      ? all
      : { classes: [...new Set([...all.classes, ...classes])], reason: `${all.reason}, and ${reason}` }
  );
}

/** Reads the value of `--yes`. */
export function parseApproval(text: string): RiskClass[] {
  return text.split(",").map((word) => {
    const known = RISK_CLASSES.find((name) => name === word.trim().toLowerCase());
    if (known) return known;
    throw new AgentError({
      goal: "use --yes",
      found: `${quote(word)} is no class of action`,
      hint: `Choose from ${RISK_CLASSES.join(", ")}, or leave out the "=" to approve all.`,
      code: "usage",
    });
  });
}
