import assert from "node:assert/strict";
import { createAgent } from "../mod.ts";
import { encodeImage } from "../vision/image.ts";
import { scriptedClaude } from "./support/anthropic.ts";
import { withEnv } from "./support/desktop.ts";
import { tempFolder } from "./support/folder.ts";
import { call, refuse, scriptedModel } from "./support/model.ts";

const append = (content) => call("fs_write", { path: "log", content, append: true });

function setUp(script, settings = {}, serve = scriptedClaude) {
  const held = new AsyncDisposableStack();
  const folder = held.use(tempFolder({ log: "" }));
  const model = held.use(serve(script));
  const agent = held.use(createAgent({
    cwd: folder.path,
    model: { ...model.settings, ...settings },
    permissions: { allow: { model: true, read: [folder.path], write: [folder.path] } },
  }));
  return { folder, agent, requests: model.requests, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

const thinkingIn = ({ body }) =>
  body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "thinking");

Deno.test("Claude: a task is cached, thinking goes back whole, and the cost counts the cache", async () => {
  using _ = withEnv({
    ANTHROPIC_API_KEY: "sk-ant-mine",
    ANTHROPIC_AUTH_TOKEN: "other",
    ANTHROPIC_CUSTOM_HEADERS: "x-other: 1",
  });
  await using run = setUp([
    { calls: [...append("二").calls, ["fs_read", { path: "none" }], ...append("skipped").calls] },
    call("fs_list"),
    "Done.",
  ], { reasoningEffort: "high", workspaceId: "wrkspc_1" });
  const { tokens, cost } = await run.agent.do("write");
  assert.equal(run.folder.read("log"), "二");
  assert.deepEqual(tokens, { input: 3900, output: 150, cached: 3000 });
  assert.equal(cost.toFixed(6), (3 * (100 * 4 + 200 * 5 + 1000 * 0.2 + 50 * 20) / 1e6).toFixed(6));
  const [, , last] = run.requests;
  assert.deepEqual(thinkingIn(last).map(({ thinking }) => thinking), ["Let me see.", "Let me see."]);
  const { cache_control, thinking, output_config, messages } = last.body;
  assert.deepEqual([cache_control, thinking, output_config], [{ type: "ephemeral" }, { type: "adaptive" }, {
    effort: "high",
  }]);
  assert.deepEqual(messages[2].content.map(({ is_error }) => is_error), [undefined, true, undefined]);
  const headers = ["x-api-key", "anthropic-workspace-id", "authorization", "x-other"].map((name) =>
    last.headers.get(name)
  );
  assert.deepEqual(headers, ["sk-ant-mine", "wrkspc_1", null, null]);
});

Deno.test("Claude: when old pictures are dropped, so is the thinking that was bound to them", async () => {
  await using run = setUp([...Array(6).fill(call("fs_read", { path: "a.png" })), "Done."]);
  Deno.writeFileSync(
    run.folder.at("a.png"),
    await encodeImage({ width: 8, height: 8, data: new Uint8Array(256) }, "png"),
  );
  await run.agent.do("look");
  assert.equal(run.requests[1].body.messages[2].content[0].content[1].source.media_type, "image/png");
  assert.deepEqual(run.requests.map((request) => thinkingIn(request).length), [0, 1, 2, 3, 1, 2, 3]);
});

Deno.test("Claude: a reply that broke off is asked for again, and none of its calls is made", async () => {
  await using run = setUp([
    { ...append("never"), stop: null },
    { ...append("never"), error: "overloaded_error" },
    { text: "I will now", stop: "pause_turn" },
    { calls: [["fs_list", undefined]], stop: "max_tokens" },
    { text: "All do", stop: "max_tokens" },
    append("a"),
    { ...append("never"), stop: "refusal" },
  ]);
  await assert.rejects(run.agent.do("write"), /gave up/);
  assert.equal(run.folder.read("log"), "a");
  assert.match(JSON.stringify(run.requests[4].body.messages.at(-1)), /not one JSON object/);
});

Deno.test("Claude: an older model thinks within a budget, and a wrong name is named", async () => {
  await using old = setUp(["Done."], { name: "claude-haiku-4-5" });
  await old.agent.do("try");
  assert.equal(old.requests[0].body.thinking.type, "enabled");
  await using unknown = setUp([
    refuse(400, "adaptive thinking is not supported on this model"),
    refuse(404, "model: x"),
  ]);
  await assert.rejects(unknown.agent.do("try"), /404 "model: x"\. Check the model's name/);
  assert.equal(unknown.requests[1].body.thinking.type, "enabled");
});

Deno.test("Claude: a gateway that has only Chat Completions still works under this provider", async () => {
  await using run = setUp([append("a"), "Done."], { provider: "anthropic" }, scriptedModel);
  await run.agent.do("write");
  assert.equal(run.folder.read("log"), "a");
});
