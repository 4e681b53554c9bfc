/**
 * A scripted model on loopback, in both wire formats. It refuses what the providers' published rules refuse.
 * It proves our loop and our requests, and says nothing of a real model's skill.
 */
import assert from "node:assert/strict";

/** A step that calls one tool. Arguments given as a string are sent as they are. */
export const call = (name, args = {}) => ({ calls: [[name, args]] });
export const refuse = (status, message, headers = {}, code) => ({ status, message, headers, code });

const pieces = (text, size = 7) => text.match(new RegExp(`[^]{1,${size}}`, "gu")) ?? [];

function checkTools(tools) {
  assert.ok(tools.length <= 128, "over 128 tools");
  for (const { name, parameters } of tools) {
    assert.match(name, /^[A-Za-z0-9_-]{1,64}$/);
    assert.equal(parameters.type, "object");
    assert.ok(parameters.properties, `${name} has no properties`);
    assert.ok(!parameters.oneOf && !parameters.anyOf && !parameters.allOf, "a choice at a schema's root");
    assert.doesNotMatch(JSON.stringify(parameters), /"\$(schema|ref)":/);
  }
}

/** Gives the conversation as `{ role, text, images }`, and throws at a broken rule. */
function readChat(body, issued) {
  assert.notDeepEqual(body.tools, [], "an empty list of tools");
  checkTools((body.tools ?? []).map((tool) => tool.function));
  let open = [];
  const turns = body.messages.map((message) => {
    const { role, content, tool_calls: calls = [] } = message;
    if (role === "tool") {
      assert.equal(message.tool_call_id, open.shift(), "a result for no call");
      assert.equal(typeof content, "string", "a tool message holds only text");
    } else {
      assert.deepEqual(open, [], "a call has no result");
      open = calls.map(({ id }) => id);
      assert.equal(new Set(open).size, open.length, "two calls share an id");
    }
    if (role === "assistant") assert.ok(content || calls.length, "an empty turn");
    for (const { function: { arguments: text } } of calls) JSON.parse(text);
    const signature = calls[0]?.extra_content?.google.thought_signature;
    if (calls.length) assert.equal(message.reasoning_content, issued.get(signature) ?? "a lost signature");
    const parts = Array.isArray(content) ? content : [{ text: content }];
    return { role, text: parts[0].text ?? "", images: parts.slice(1).map((part) => part.image_url.url) };
  });
  assert.deepEqual(open, [], "a call has no result");
  return turns;
}

function readResponses(body, issued) {
  assert.equal(body.store, false);
  assert.ok(body.tools.every(({ strict }) => strict === false));
  checkTools(body.tools);
  const open = new Set();
  const turns = body.input.flatMap((item, index) => {
    if (item.type === "reasoning") {
      assert.ok(issued.has(item.encrypted_content), "reasoning that was not stored, or was changed");
      assert.match(body.input[index + 1]?.type ?? "", /^(message|function_call)$/);
    } else if (item.type === "function_call") {
      const before = body.input[index - 1].type ?? "";
      assert.match(before, /^(reasoning|message|function_call)$/, "a call without its reasoning");
      JSON.parse(item.arguments);
      open.add(item.call_id);
    } else {
      if (item.call_id) assert.ok(open.delete(item.call_id), "a result for no call");
      const content = item.output ?? item.content;
      const parts = Array.isArray(content) ? content : [{ text: content }];
      return [{
        role: item.role ?? "tool",
        text: parts[0].text,
        images: parts.slice(1).map((x) => x.image_url),
      }];
    }
    return [];
  });
  assert.equal(open.size, 0, "a call has no result");
  return [{ role: "system", text: body.instructions, images: [] }, ...turns];
}

/** `sloppy` leaves out each call's index and id, as some servers do. */
function chatEvents({ text, calls, finish }, { mark, thought, tokens, sloppy }) {
  const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
  return [
    chunk({ role: "assistant", content: null }),
    ...pieces(thought).map((reasoning_content) => chunk({ reasoning_content })),
    ...pieces(text).map((content) => chunk({ content })),
    ...calls.flatMap(([name, args], index) => {
      const place = sloppy ? {} : { index };
      const signed = index === 0 && { extra_content: { google: { thought_signature: mark } } };
      const id = sloppy ? undefined : `${mark}-${index}`;
      return [
        chunk({
          tool_calls: [{ ...place, id, type: "function", function: { name, arguments: "" }, ...signed }],
        }),
        ...pieces(args, 50).map((part) =>
          chunk({ tool_calls: [{ ...place, function: { arguments: part } }] })
        ),
      ];
    }),
    chunk({}, finish ?? (calls.length ? "tool_calls" : "stop")),
    { choices: [], usage: { prompt_tokens: tokens, completion_tokens: 10 } },
  ];
}

function responsesEvents({ text, calls, finish }, { mark, tokens, encrypted }) {
  const output = [
    { type: "reasoning", id: `rs_${mark}`, summary: [], ...encrypted && { encrypted_content: mark } },
    ...text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : [],
    ...calls.map(([name, args], index) => ({
      type: "function_call",
      call_id: `${mark}-${index}`,
      name,
      arguments: args,
    })),
  ];
  const usage = { input_tokens: tokens, output_tokens: 10 };
  const incomplete_details = finish ? { reason: "max_output_tokens" } : null;
  return [
    { type: "response.created", response: {} },
    ...pieces(text).map((delta) => ({ type: "response.output_text.delta", delta })),
    ...output.map((item) => ({ type: "response.output_item.done", item })),
    {
      type: finish ? "response.incomplete" : "response.completed",
      response: { output, usage, incomplete_details },
    },
    { type: "keepalive" },
  ];
}

/**
 * `script` is a list of steps, or a function that gives each. A step is a final text, `{ text, calls, finish }`,
 * a `refuse(…)`, or a function of the request that gives one. With `cut`, its stream stops before its end.
 */
export function scriptedModel(script, { key, contextTokens = Infinity, sloppy = false } = {}) {
  const requests = [];
  const broken = [];
  const issued = new Map();
  const refusal = ({ status, message, headers, code }) =>
    Response.json({ error: { message, code } }, { status, headers });
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (http) => {
    const { pathname } = new URL(http.url);
    const raw = await http.text();
    const given = http.headers.get("authorization");
    if (key && given !== `Bearer ${key}`) return refusal(refuse(401, `Incorrect API key provided: ${given}`));
    const isChat = pathname === "/v1/chat/completions";
    if (!isChat && pathname !== "/v1/responses") return refusal(refuse(404, "No such route"));
    const body = JSON.parse(raw);
    const tokens = Math.ceil(raw.replace(/base64,[^"]*/g, "").length / 4);
    if (tokens > contextTokens) {
      return refusal(refuse(400, `This model's maximum context length is ${contextTokens} tokens.`));
    }
    try {
      assert.equal(body.stream, true);
      assert.ok(!("temperature" in body), "a temperature");
      const turns = (isChat ? readChat : readResponses)(body, issued);
      const tools = (body.tools ?? []).map((tool) => (tool.function ?? tool).name);
      const request = { body, turns, tools, tokens, headers: http.headers, last: turns.at(-1).text };
      const count = requests.push(request);
      let step = Array.isArray(script) ? script[count - 1] : script;
      assert.notEqual(step, undefined, "a request after the script's end");
      if (typeof step === "function") step = await step(request, count - 1);
      if (step.status) return refusal(step);

      const { text = "", calls = [], finish, cut } = typeof step === "string" ? { text: step } : step;
      const written = calls.map((
        [name, args],
      ) => [name, typeof args === "string" ? args : JSON.stringify(args)]);
      const [mark, thought] = [`m${count}`, `Thinking about step ${count}.`];
      issued.set(mark, thought);
      const encrypted = body.include?.includes("reasoning.encrypted_content");
      const events = (isChat ? chatEvents : responsesEvents)({ text, calls: written, finish }, {
        ...{ mark, thought, tokens, sloppy, encrypted },
      });
      const lines = (cut ? events.slice(0, -2) : events).map((event) => `data: ${JSON.stringify(event)}\n\n`);
      return new Response(lines.join("") + (cut ? "" : "data: [DONE]\n\n"), {
        headers: { "content-type": "text/event-stream" },
      });
    } catch (error) {
      broken.push(error);
      return refusal(refuse(400, error.message));
    }
  });
  const url = `http://127.0.0.1:${server.addr.port}/v1`;
  return {
    url,
    requests,
    flags: [`--base-url=${url}`, "--model=scripted"],
    settings: { baseUrl: url, name: "scripted" },
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      if (broken.length) throw broken[0];
    },
  };
}
