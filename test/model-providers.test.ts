/** Each test plays one provider's published or reported behaviour on loopback. */
import assert from "node:assert/strict";
import { createAgent } from "../mod.ts";
import { classifyError } from "../model/faults.ts";
import { endpointOf } from "../model/providers.ts";
import { allGrants } from "../runtime/permissions.ts";
import { encodeImage } from "../vision/image.ts";
import { runAgent } from "./support/cli.ts";
import { tempFolder } from "./support/folder.ts";

const stream = (deltas, finish_reason, extra = {}) => {
  const chunks = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason }];
  const lines = chunks.map((choice) => `data: ${JSON.stringify({ choices: [choice], ...extra })}\n\n`);
  return new Response(`${lines.join("")}data: [DONE]\n\n`, {
    headers: { "content-type": "text/event-stream" },
  });
};
const says = (content, finish = "stop", extra) => stream([{ content }], finish, extra);
const callDelta = (name, args) => ({
  tool_calls: [{ index: 0, id: crypto.randomUUID(), function: { name, arguments: JSON.stringify(args) } }],
});
const calls = (name, args, extra) => stream([callDelta(name, args)], "tool_calls", extra);
const refusal = (status, message) => Response.json({ error: { message } }, { status });
const WRITE = ["fs_write", { path: "log", content: "a", append: true }];

/** `replies` answer the requests for a completion in order, and `routes` the other paths. */
function provider(replies, { routes = {}, allow, ...settings } = {}) {
  const held = new AsyncDisposableStack();
  const folder = held.use(tempFolder({ log: "" }));
  const bodies = [];
  const server = held.use(Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (!/completions|responses/.test(pathname)) return Response.json(routes[pathname] ?? {});
    return replies[bodies.push({ pathname, ...await request.json() }) - 1];
  }));
  const baseUrl = `http://127.0.0.1:${server.addr.port}`;
  const agent = held.use(createAgent({
    cwd: folder.path,
    model: { name: "m", baseUrl, ...settings },
    permissions: { allow: allow ?? { model: true, read: [folder.path], write: [folder.path] } },
  }));
  return { agent, bodies, folder, baseUrl, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

Deno.test("a reply that ends for an unknown reason is never the answer", async () => {
  await using run = provider([
    says("I will now open the file and", "insufficient_system_resource"),
    says("Calling", "function_call_filter: MALFORMED_FUNCTION_CALL"),
    says("Whole.", "STOP"),
  ]);
  assert.equal((await run.agent.do("try")).answer, "Whole.");
  assert.equal(run.bodies[2].messages.length, 2);
});

Deno.test("a gateway that takes tools only through Responses gets them there, with the effort and a cache key", async () => {
  const output = [{ type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }];
  const completed = new Response(
    `data: ${JSON.stringify({ type: "response.completed", response: { output } })}\n\n`,
  );
  await using run = provider([
    refusal(
      400,
      "Function tools with reasoning_effort are not supported for gpt-6 in /v1/chat/completions. Please use /v1/responses instead.",
    ),
    completed,
  ], { reasoningEffort: "low" });
  assert.equal((await run.agent.do("try")).answer, "Done.");
  const [first, { pathname, reasoning, prompt_cache_key }] = run.bodies;
  assert.deepEqual([first.reasoning_effort, pathname, reasoning], ["low", "/v1/responses", {
    effort: "low",
  }]);
  assert.ok(prompt_cache_key);
});

Deno.test("OpenRouter: Claude's reasoning goes back in whole blocks, with cache marks, and its cost is taken", async () => {
  const piece = (fields) => ({
    reasoning_details: [{ type: "reasoning.text", index: 0, format: "anthropic-claude-v1", ...fields }],
  });
  const usage = { prompt_tokens: 10, completion_tokens: 5, cost: 0.25 };
  await using run = provider([
    stream(
      [
        piece({ text: "Let me " }),
        piece({ text: "see.", signature: "" }),
        piece({ signature: "sig" }),
        callDelta(...WRITE),
      ],
      "tool_calls",
      { usage },
    ),
    says("Done.", "stop", { usage }),
  ], { provider: "openrouter", name: "anthropic/claude-opus-5.5", reasoningEffort: "low" });
  assert.equal((await run.agent.do("write")).cost, 0.5);
  const { messages, reasoning } = run.bodies[1];
  assert.deepEqual(
    messages[2].reasoning_details,
    piece({ text: "Let me see.", signature: "sig" }).reasoning_details,
  );
  assert.deepEqual([0, 3].map((index) => messages[index].content[0].cache_control.type), [
    "ephemeral",
    "ephemeral",
  ]);
  assert.deepEqual(reasoning, { effort: "low" });
});

Deno.test("OpenRouter: a model without sight or tools is not taken for a wrong name", async () => {
  await using run = provider([
    calls("fs_read", { path: "a.png" }),
    refusal(404, "No endpoints found that support image input"),
    refusal(404, "No endpoints found that support tool use. Try disabling fs_read."),
    says("Done."),
  ]);
  Deno.writeFileSync(
    run.folder.at("a.png"),
    await encodeImage({ width: 8, height: 8, data: new Uint8Array(256) }, "png"),
  );
  await run.agent.do("look");
  const last = run.bodies[3];
  assert.deepEqual([last.tools, last.messages.map(({ role }) => role)], [undefined, ["system", "user"]]);
  assert.match(last.messages[1].content, /Earlier you called fs_read[^]*cannot see pictures/);
});

Deno.test("Gemini: an error in a list is read, and its delay is waited for", async () => {
  const limit = (retryDelay) =>
    Response.json([{
      error: { code: 429, message: "Quota exceeded", details: [{ links: [] }, { retryDelay }] },
    }], { status: 429 });
  await using run = provider([limit("0.01s"), limit("450s")]);
  await assert.rejects(run.agent.do("try"), /429 "Quota exceeded"\. Try again in 450 s/);
});

Deno.test("Mistral's parts and DeepSeek's missing reasoning are handled", async () => {
  const parts = [{ type: "thinking", thinking: [{ type: "text", text: "Hm." }] }, {
    type: "text",
    text: "Do",
  }];
  await using run = provider([calls(...WRITE), stream([{ content: parts }, { content: "ne." }], "stop")], {
    provider: "deepseek",
  });
  assert.equal((await run.agent.do("write")).answer, "Done.");
  assert.equal(run.bodies[1].messages[2].reasoning_content, "");
});

Deno.test("a reply of an unknown form is not asked for again, and a private CA is named", async () => {
  await using run = provider([stream([{ tool_calls: 7 }], "stop")]);
  await assert.rejects(run.agent.do("try"), /form that is not known/);
  const error = Object.assign(
    new Error("Connection error.", { cause: "invalid peer certificate: UnknownIssuer" }),
    { status: undefined, headers: undefined },
  );
  assert.throws(
    () => classifyError(error, endpointOf({ provider: "vllm", name: "m" })),
    /DENO_TLS_CA_STORE=system.*DENO_CERT/,
  );
});

const ollamaRoutes = (context_length) => ({
  "/api/ps": { models: [{ name: "other:latest", context_length: 1 }, { name: "m:latest", context_length }] },
  "/api/show": { capabilities: ["completion", "tools"] },
});

Deno.test("Ollama: a context that is too small stops the task before any action, at any address", async () => {
  await using small = provider([calls(...WRITE, { system_fingerprint: "fp_ollama" })], {
    routes: ollamaRoutes(4096),
  });
  await assert.rejects(small.agent.do("write"), {
    code: "usage",
    message: /4096 tokens.*OLLAMA_CONTEXT_LENGTH=64000/,
  });
  assert.equal(small.folder.read("log"), "");
  await using large = provider([calls(...WRITE), says("Done.")], {
    provider: "ollama",
    routes: ollamaRoutes(64_000),
  });
  await large.agent.do("write");
  assert.equal(large.folder.read("log"), "a");
});

Deno.test("doctor sends the real tools and a picture, and fails on Ollama's small context", async () => {
  await using run = provider([says("OK"), says("OK"), says("OK")], { routes: ollamaRoutes(4096) });
  const doctor = (...flags) =>
    runAgent(["doctor", "--provider=ollama", `--base-url=${run.baseUrl}`, "--model=m", ...flags], {
      env: { DISPLAY: "" },
    });
  assert.match((await doctor()).stdout, /FAIL +model .*OLLAMA_CONTEXT_LENGTH=64000/);
  const [{ tools, messages }] = run.bodies;
  assert.ok(tools.some((tool) => tool.function.name === "gui_fill"));
  assert.match(messages[1].content[1].image_url.url, /^data:image\/png/);
  assert.match(
    (await doctor("--context-tokens=4096")).stdout,
    /ok +model .*short list.*cannot see.*4096 tokens/,
  );
});

Deno.test("llama-server: a small model whose template has no tools gets a short list as text, and is kept on track", async () => {
  const routes = {
    "/props": { default_generation_settings: { n_ctx: 8192 }, chat_template_caps: { supports_tools: false } },
  };
  const written = () =>
    says(`<tool_call>[${JSON.stringify({ name: WRITE[0], arguments: WRITE[1] })}]</tool_call>`);
  const talk = () => says("I have written it.");
  const settings = { provider: "llama.cpp", name: "SmolLM2-1.7B-Instruct", routes, temperature: 0.2 };
  await using run = provider([talk(), written(), written(), says("Done."), talk(), talk(), talk()], settings);
  await run.agent.do("write");
  assert.equal(run.folder.read("log"), "a");
  assert.deepEqual([run.bodies[0].tools, run.bodies[0].temperature], [undefined, 0.2]);
  assert.match(run.bodies[2].messages.at(-1).content, /The task is: "write"/);
  await assert.rejects(run.agent.do("write again"), /called no tool/);
});

Deno.test("the short list of tools is under half of the full one", async () => {
  const sizeFor = async (name) => {
    await using run = provider([says("Done.")], { name, allow: { ...allGrants(), app: undefined } });
    await run.agent.do("try");
    return JSON.stringify(run.bodies[0].tools).length;
  };
  assert.ok(await sizeFor("qwen3:1.7b") < await sizeFor("qwen3:30b-a3b") / 2);
});

Deno.test("the providers' rows give an address, a key and a size", () => {
  const found = (settings) => {
    const { url, api, keyEnv, contextTokens, images } = endpointOf({ name: "m", ...settings });
    return [url, api, keyEnv, contextTokens, images].join(" ");
  };
  assert.equal(
    found({ provider: "azure", baseUrl: "https://x.openai.azure.com/" }),
    "https://x.openai.azure.com/openai/v1 responses AZURE_OPENAI_API_KEY 272000 true",
  );
  assert.equal(
    found({ baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1" }),
    found({ provider: "qwen-cn" }),
  );
  assert.equal(found({ provider: "LM Studio" }), "http://localhost:1234/v1 chat  32000 true");
  assert.match(found({ provider: "deepseek" }), / 1000000 true$/);
  assert.throws(() => found({ provider: "azure" }), /--base-url https:\/\/RESOURCE/);
  const names = [
    "gemma-3n-e2b",
    "SmolLM2-360M",
    "llama3.2:3b",
    "qwen3:8b",
    "qwen2.5-14b-1m",
    "gpt-6-sol",
    "qwen3-30b-a3b",
  ];
  assert.deepEqual(
    names.filter((name) => endpointOf({ provider: "ollama", name }).isSmall),
    names.slice(0, 3),
  );
});
