import assert from "node:assert/strict";
import { skipIf } from "./skip.ts";

/**
 * Returns the function that declares a contract as a test of one back end. The checks share one form and run
 * in order, and each gets `handsOn(form)`.
 */
export function contractOf(kind, checks, handsOn) {
  return (name, open, { lacks = {}, skip } = {}) => {
    assert.deepEqual(Object.keys(lacks).filter((check) => !(check in checks)), []);
    const test = skipIf(skip, `${kind} contract: ${name}`);
    Deno.test({ ...test, sanitizeOps: false, sanitizeResources: false }, async (t) => {
      const form = await open();
      try {
        for (const [check, run] of Object.entries(checks)) {
          const reason = lacks[check] && `They cannot run on ${name}: ${lacks[check]}.`;
          await t.step({ ...skipIf(reason, check), fn: () => run(handsOn(form)) });
        }
      } finally {
        await form.close();
      }
    });
  };
}
