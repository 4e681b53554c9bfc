import assert from "node:assert/strict";
import { decodeImage } from "../../vision/image.ts";
import { guiTest, inputState, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { httpServer, stdioClient } from "../support/mcp.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

guiTest("a server started without DISPLAY finds the desktop, and each result shows the screen", async () => {
  await using form = await openForm("gtk3");
  // The shell stands for the host: it is on the desktop, and hands none of that on.
  const prefix = ["sh", "-c", 'env -u DISPLAY -u XAUTHORITY -u DBUS_SESSION_BUS_ADDRESS "$@"; exit', "host"];
  const env = Object.fromEntries(
    ["DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"].map((name) => [name, Deno.env.get(name)]),
  );
  await using peer = await stdioClient(["--allow-app=gtk3-form"], { prefix, env });
  const app = "gtk3-form";
  const { text: snapshot } = await peer.call("gui_snapshot", { app });
  assert.match(snapshot, /\nFocus: button "One" \[ref=\w+\], which takes gui_click/);

  const filled = await peer.call("gui_fill", {
    ref: /textbox "Name:" \[ref=(\w+)/.exec(snapshot)[1],
    value: "Ada",
  });
  await form.endsWith("Name", "Ada");
  assert.match(filled.structuredContent.changed, /^\+ +textbox "Name:" \[focused\] \[ref=\w+\]: Ada$/m);
  const asked = await peer.call("gui_click", { app, role: "button", name: "Ask" });
  const answered = await peer.call("gui_click", {
    ref: /\+ +button "Yes" .*?\[ref=(\w+)/.exec(asked.text)[1],
  });
  assert.match(answered.text, /^- dialog "Question"/m);
  await form.gets("answer", ["Yes"]);

  const { content: [image], structuredContent: { result } } = await peer.call("gui_screenshot", { app });
  assert.equal((await decodeImage(Uint8Array.fromBase64(image.data))).width, result.width);

  const progress = [];
  const code = `for (const name of ["One", "Two"]) await agent.app("gtk3-form").getByText(name).click();`;
  await peer.call("run_script", { code }, { onprogress: ({ message }) => progress.push(message) });
  await form.gets("click", ["Ask", "One", "Two"]);
  assert.match(progress.join(), /click button "One"/);
});

guiTest("a cancel over HTTP really stops the typing, and refs outlast a connection", async () => {
  await using form = await openForm("qt");
  await using server = await httpServer(["--allow-app=qt-form", "--timeout=600000"]);
  await using first = await server.connect("http");
  const [, ref] = /button "Two" \[ref=(\w+)/.exec(
    (await first.call("gui_snapshot", { app: "qt-form" })).text,
  );
  const cancel = new AbortController();
  const typing = first.call(
    "gui_type",
    { app: "qt-form", label: "Name", value: "Some Words ".repeat(2900) },
    { signal: cancel.signal },
  );
  await waitUntil("start typing", () => form.received("Name").length > 0);
  cancel.abort();
  await assert.rejects(typing);

  // This click has to wait for the typing to end, one way or the other.
  await using second = await server.connect("http");
  await second.call("gui_click", { ref });
  await form.gets("click", ["Two"]);
  assert.ok(form.received("Name").at(-1).length < 20_000);
  assert.deepEqual(inputState().keys, []);
});
