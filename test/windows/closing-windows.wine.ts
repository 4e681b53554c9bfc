/** Runs under Wine. Lists the windows while a second process opens and closes one as fast as it can. */
import assert from "node:assert/strict";
import { wide } from "../../ffi/windows/memory.ts";
import { user32 } from "../../ffi/windows/symbols.ts";
import { listWindows } from "../../ffi/windows/windows.ts";

const WS_POPUP = 0x80000000;

if (Deno.args[0] === "flicker") {
  for (let round = 0; round < 500; round++) {
    user32().DestroyWindow(
      user32().CreateWindowExW(0, wide("STATIC"), null, WS_POPUP, 0, 0, 9, 9, 0n, 0n, 0n, null),
    );
  }
} else {
  Deno.test("listing the windows ends although they keep closing", async () => {
    const args = ["run", "-A", import.meta.filename, "flicker"];
    let status;
    new Deno.Command(Deno.execPath(), { args }).spawn().status.then((ended) => status = ended);
    while (!status) {
      listWindows();
      await new Promise((resolve) => setTimeout(resolve));
    }
    assert.equal(status.code, 0);
  });
}
