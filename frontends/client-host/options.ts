import { AgentError } from "../../core/errors.ts";
import { parseApproval } from "../../core/risk.ts";
import { nearest, quote } from "../../core/text.ts";
import type { SessionOptions } from "../../session/options.ts";

const TYPES: Record<Exclude<keyof SessionOptions, "onAction" | "onNotice">, string[]> = {
  cwd: ["string"],
  timeout: ["number"],
  virtual: ["boolean"],
  permissions: ["object"],
  ask: ["function"],
  protect: ["list"],
  hiddenEnv: ["list"],
  controls: ["object"],
  yes: ["boolean", "list"],
  confirm: ["function"],
  dryRun: ["boolean"],
  pace: ["number"],
  hotkeys: ["object"],
  journal: ["object"],
  trace: ["boolean"],
  sight: ["object"],
  model: ["object"],
  plugins: ["object"],
  limits: ["object"],
};

/** A client's options may have met no type checker, and a misspelt `dryRun` must not make a real run. */
export function checkOptions(options: object): SessionOptions {
  for (const [name, value] of Object.entries(options)) {
    const goal = `use the option ${quote(name)}`;
    if (!Object.hasOwn(TYPES, name)) {
      const hint = `Did you mean ${quote(nearest(name, Object.keys(TYPES))[0])}?`;
      throw new AgentError({ goal, found: "there is no such option", hint, code: "usage" });
    }
    const types = TYPES[name as keyof typeof TYPES];
    const type = Array.isArray(value) ? "list" : value === null ? "null" : typeof value;
    if (!types.includes(type)) {
      throw new AgentError({ goal, found: `expected ${types.join(" or ")}, not ${type}`, code: "usage" });
    }
  }
  const checked: SessionOptions = options;
  return Array.isArray(checked.yes)
    ? { ...checked, yes: checked.yes.flatMap((name) => parseApproval(String(name))) }
    : checked;
}
