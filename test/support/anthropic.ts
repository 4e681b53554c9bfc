/**
 * A scripted Messages API on loopback. It refuses what Anthropic's published rules refuse, also thinking whose past
 * has changed. It proves our requests, and says nothing of Claude.
 */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

/** A signature is bound to the system's text, the tools and the earlier messages, but not to earlier thinking. */
function signatureFor({ system, tools, messages }, count) {
  const past = messages.slice(0, count).map(({ content }) =>
    content.filter(({ type }) => type !== "thinking")
  );
  return createHash("sha256").update(JSON.stringify([system, tools, past])).digest("hex");
}

function checkRequest(body, headers) {
  assert.equal(headers.get("anthropic-version"), "2023-06-01");
  assert.ok(body.max_tokens > (body.thinking?.budget_tokens ?? 0));
  assert.ok(JSON.stringify(body).split('"cache_control"').length <= 5, "over four cache marks");
  for (const { input_schema } of body.tools ?? []) assert.equal(input_schema.type, "object");
  let open = [];
  for (const [index, { role, content }] of body.messages.entries()) {
    assert.equal(role, index % 2 ? "assistant" : "user");
    assert.ok(content.length && content.every(({ text }) => text?.trim() !== ""), "an empty message or text");
    assert.deepEqual(
      content.slice(0, open.length).map((block) => block.tool_use_id),
      open,
      "a call has no result",
    );
    assert.equal(
      content.filter(({ type }) => type === "tool_result").length,
      open.length,
      "a result for no call",
    );
    open = content.filter(({ type }) => type === "tool_use").map(({ id }) => id);
    for (const { signature } of content.filter(({ type }) => type === "thinking")) {
      assert.equal(signature, signatureFor(body, index), "thinking from another past");
    }
  }
  assert.equal(body.messages.at(-1).role, "user");
}

function eventsOf({ text, calls = [], stop, error }, signature, count) {
  const blocks = [
    [{ type: "thinking", thinking: "", signature: "" }, [
      { type: "thinking_delta", thinking: "Let me " },
      { type: "thinking_delta", thinking: "see." },
      { type: "signature_delta", signature },
    ]],
    [{ type: "text", text: "" }, [{ type: "text_delta", text: text ?? "" }]],
    ...calls.map(([name, args], index) => [
      { type: "tool_use", id: `toolu_${count}_${index}`, name, input: {} },
      (JSON.stringify(args)?.match(/.{1,9}/gs) ?? []).map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      })),
    ]),
  ];
  const usage = {
    input_tokens: 100,
    cache_read_input_tokens: 1000,
    cache_creation_input_tokens: 200,
    output_tokens: 1,
  };
  const events = [
    { type: "message_start", message: { usage } },
    ...blocks.flatMap(([content_block, deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
  ];
  if (error) return [...events, { type: "error", error: { type: error, message: "Overloaded" } }];
  const stop_reason = stop ?? (calls.length ? "tool_use" : "end_turn");
  if (stop === null) return events;
  return [...events, { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 50 } }, {
    type: "message_stop",
  }];
}

/** A step is as for `scriptedModel`, or has a `stop` reason (`null` cuts the stream), or an `error` in the stream. */
export function scriptedClaude(script) {
  const requests = [];
  const broken = [];
  const refusal = (status, message) =>
    Response.json({ type: "error", error: { type: "invalid_request_error", message } }, { status });
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (http) => {
    try {
      assert.equal(new URL(http.url).pathname, "/v1/messages");
      const body = await http.json();
      const count = requests.push({ body, headers: http.headers });
      checkRequest(body, http.headers);
      const step = script[count - 1] ?? assert.fail("a request after the script's end");
      if (step.status) return refusal(step.status, step.message);
      const events = eventsOf(
        typeof step === "string" ? { text: step } : step,
        signatureFor(body, Infinity),
        count,
      );
      const text = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
      return new Response(text, { headers: { "content-type": "text/event-stream" } });
    } catch (error) {
      broken.push(error);
      return refusal(400, error.message);
    }
  });
  return {
    requests,
    settings: {
      provider: "anthropic",
      baseUrl: `http://127.0.0.1:${server.addr.port}`,
      name: "claude-opus-5-5",
    },
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      if (broken.length) throw broken[0];
    },
  };
}
