import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hotkeyListener } from "../desktop/hotkeys.ts";
import { Pause } from "../desktop/pause.ts";
import { ControlPolicy } from "../runtime/control-policy.ts";

Deno.test("names that mean delete, format, pay or uninstall are high-impact, and look-alikes are not", () => {
  const controls = new ControlPolicy({ confirm: ["send *"] });
  const risky = [
    "_Delete…",
    "Delete all",
    "Format disk",
    "Pay now",
    "Uninstall",
    "Move to Trash",
    "删除(D)",
    "格式化",
    "立即支付",
    "卸载",
    "Send mail",
  ];
  const plain = ["Undelete", "Format Cells…", "Display", "Payload", "Install", "格式", "Sender", "OK", ""];
  assert.deepEqual([...risky, ...plain].filter((name) => controls.risk(name)), risky);
  assert.equal(controls.risk("Format", true), undefined);
});

Deno.test("a control pattern fits what the same regular expression would", () => {
  const word = (...chars) => fc.string({ unit: fc.constantFrom(...chars), maxLength: 7 });
  fc.assert(
    fc.property(word("a", "b", "*"), word("a", "b"), (pattern, name) => {
      const permit = () => new ControlPolicy({ allow: [pattern] }).permit(name);
      if (new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name)) permit();
      else assert.throws(permit, { code: "denied" });
    }),
    { seed: 1, numRuns: 2000 },
  );
});

Deno.test("a hotkey needs all its keys, and the key that started the run is no takeover", () => {
  const pause = new Pause();
  const stops = [];
  const see = hotkeyListener(pause, { stop: "Ctrl+F12" }, (reason) => stops.push(reason));
  const key = (key, code, down, person = false) => see({ kind: "key", key, code, down, person });
  key("Enter", 36, false, true);
  key("F12", 96, true);
  key("F12", 96, false);
  assert.deepEqual([pause.active, stops], [false, []]);
  key("Control", 37, true, true);
  key("F12", 96, true, true);
  assert.deepEqual([pause.active, stops], [true, ["Stopped by Ctrl+F12."]]);
});
