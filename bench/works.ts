import assert from "node:assert/strict";
import type { App } from "../mod.ts";
import { digits, type Facts, type Request } from "./protocol.ts";

export interface Work {
  name: string;
  /** Its `app` is launched before the clock starts. */
  request: Request;
  /** The work changes the program, so each turn gets a new one. */
  fresh?: boolean;
  /** Throws if the result is wrong. `app` is the runner's own view of the program. */
  check(result: unknown, app: App): void | Promise<void>;
}

/** `wanted` are elements that must be there, each with a size. */
function snapshot(app: string, wanted: { name?: string; value?: string; state?: string }[]): Work {
  return {
    name: `snapshot of ${app}`,
    request: { task: "snapshot", input: { app } },
    check(result): void {
      for (const want of wanted) {
        const found = (result as Facts[]).some(({ role, name, states, value, bounds }) =>
          role && bounds && bounds.width > 0 &&
          // GTK 4.8 says a button's name twice.
          (want.name === undefined || name === want.name || name === `${want.name} ${want.name}`) &&
          (want.value === undefined || value === want.value) &&
          (want.state === undefined || states.includes(want.state))
        );
        assert.ok(found, `the snapshot lacks ${JSON.stringify(want)}`);
      }
    },
  };
}

function calculation(a: number, b: number): Work {
  const keys = `${a}×${b}=`;
  const answer = String(a * b);
  return {
    name: `calculator job ${keys}`,
    request: { task: "calculate", input: { app: "gnome-calculator", keys: [...keys], answer } },
    fresh: true,
    async check(result, app): Promise<void> {
      assert.equal(digits(result as string), answer);
      assert.equal(digits(await app.getByRole("textbox").first().text()), answer);
    },
  };
}

export const WORKS: Work[] = [
  snapshot("gnome-calculator", [..."0123456789+−×÷=", "Undo", "Close"].map((name) => ({ name }))),
  snapshot("gtk3-widget-factory", [
    { name: "Page 1", state: "checked" },
    { name: "checkbutton", state: "checked" },
    { name: "page 1", state: "selected" },
    { name: "link button" },
    { name: "Redenbacher" },
    { value: "comboboxentry" },
    { value: "50" },
  ]),
  calculation(578, 362),
];
