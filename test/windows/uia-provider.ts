/** Run on Windows by uia.test.ts: reads the provider fixture through the system's own UI Automation. */
import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import { Automation } from "../../ffi/windows/uia/automation.ts";

const soon = () => new Deadline(20_000);
const outline = ({ role, name, states, children }) => [role, name, ...states, ...children.map(outline)];

Deno.test("a provider's tree", async () => {
  const program = new Deno.Command(Deno.env.get("AGENT_TEST_PROGRAM"), { stdin: "piped", stdout: "piped" })
    .spawn();
  const automation = new Automation();
  try {
    const handle = new TextDecoder().decode((await program.stdout.getReader().read()).value);
    const window = { id: `${handle}-${program.pid}`, pid: program.pid, title: "Provider", kind: "window" };
    const { root, handles } = await automation.read(soon(), window, []);
    assert.deepEqual(root.children.map(outline), [
      ["group", "Keys", ["button", "保存 😀"], ["button", "Later", "disabled"]],
      ["text", "Password"],
      ["textbox", "Password", "editable", "password"],
    ]);
    assert.deepEqual(handles, new Set([BigInt(handle)]));

    const ids = (tree) => descendants(tree).map(({ id }) => id);
    assert.equal(new Set(ids(root)).size, 5);
    assert.deepEqual(ids((await automation.read(soon(), window, [])).root), ids(root));

    const save = root.children[0].children[0].id;
    const bounds = { x: 110, y: 190, width: 80, height: 24 };
    assert.deepEqual(
      await automation.inspect(soon(), [save], { bounds: true, visible: true, automationId: true }),
      [
        { bounds, visible: bounds, automationId: "save" },
      ],
    );
    assert.equal(await automation.findCover(soon(), save), undefined);
    assert.equal(await automation.perform(soon(), save, { kind: "click" }), false);
    assert.equal(await automation.table(soon(), save, { from: 0, count: 1 }), undefined);
    await automation.waitForChange(new Deadline(200), [program.pid]);

    await program.stdin.close();
    await program.status;
    assert.deepEqual(await automation.inspect(soon(), [save], { states: true }), [undefined]);
    await assert.rejects(automation.perform(soon(), save, { kind: "click" }), { code: "gone" });
  } finally {
    await program.stdin.abort();
    await automation.close();
  }
});
