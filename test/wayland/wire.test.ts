/** The wire format, against a compositor that is written from the specification and sends in odd pieces. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { Deadline } from "../../core/deadline.ts";
import { Wire } from "../../ffi/wayland/wire.ts";
import { tempFolder } from "../support/folder.ts";
import { PATIENCE_MS } from "../support/processes.ts";
import { waylandTest } from "./session.ts";

const DISPLAY = 1;
const SEEDED = { seed: 13, numRuns: 60 };
const soon = () => new Deadline(PATIENCE_MS);

function encode(value) {
  const text = typeof value === "string" ? Buffer.from(`${value}\0`) : undefined;
  const bytes = Buffer.alloc(4 + Math.ceil((text?.length ?? 0) / 4) * 4);
  bytes.writeInt32LE(text?.length ?? value);
  text?.copy(bytes, 4);
  return bytes;
}

function message(object, opcode, ...values) {
  const body = Buffer.concat(values.map(encode));
  return Buffer.concat([encode(object), encode((8 + body.length) << 16 | opcode), body]);
}

/** Answers the first request with `greeting`, and echoes what is sent to other objects. `heard` is all but syncs. */
function compositor(greeting, piece = Infinity) {
  const folder = tempFolder();
  const listener = Deno.listen({ transport: "unix", path: folder.at("socket") });
  const heard = [];
  function answer(request) {
    const [object, opcode] = [request.readInt32LE(0), request.readUInt16LE(4)];
    if (object !== DISPLAY) return heard.push(request), object === 2 ? Buffer.alloc(0) : request;
    const id = request.readInt32LE(8);
    return opcode === 1 ? greeting(id) : Buffer.concat([message(id, 0, 0), message(DISPLAY, 1, id)]);
  }
  const served = listener.accept().then(async (client) => {
    let unread = Buffer.alloc(0);
    for await (const chunk of client.readable) {
      unread = Buffer.concat([unread, chunk]);
      for (let size; unread.length >= 8 && (size = unread.readUInt16LE(6)) <= unread.length;) {
        let reply = answer(unread.subarray(0, size));
        unread = unread.subarray(size);
        while (reply.length) reply = reply.subarray(await client.write(reply.subarray(0, piece)));
      }
    }
  }).catch((error) => assert.match(error.name, /BrokenPipe|ConnectionReset/));
  return {
    heard,
    env: { WAYLAND_DISPLAY: folder.at("socket") },
    async [Symbol.asyncDispose]() {
      await served;
      listener.close();
      folder[Symbol.dispose]();
    },
  };
}

const name = fc.string({ unit: "grapheme", maxLength: 12 }).map((text) => `wl_${text}`);

waylandTest("wire: any names and words get there and back, however the stream is cut", async () => {
  const names = fc.uniqueArray(name, { minLength: 1, maxLength: 5 });
  const calls = fc.array(fc.tuple(fc.nat(0xffff), fc.array(fc.integer())), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(names, calls, fc.integer({ min: 1, max: 64 }), async (names, calls, piece) => {
      const globals = (registry) => Buffer.concat(names.map((name, n) => message(registry, 0, n, name, 3)));
      await using server = compositor(globals, piece);
      using wire = await Wire.open(soon(), server.env);
      assert.ok(names.every((name) => wire.hasGlobal(name)) && !wire.hasGlobal("absent"));
      const echoed = [];
      const [object] = wire.bind(names.at(-1), (opcode, words) => echoed.push([opcode, [...words]]));
      for (const [opcode, words] of calls) wire.send(object, opcode, words);
      await wire.sync(soon());
      assert.deepEqual(server.heard, [
        message(2, 0, names.length - 1, names.at(-1), 1, object),
        ...calls.map(([opcode, words]) => message(object, opcode, ...words)),
      ]);
      assert.deepEqual(echoed, calls);
    }),
    SEEDED,
  );
});

waylandTest("wire: a message of an impossible size ends the connection with an error", async () => {
  const size = fc.nat(40).filter((size) => size < 8 || size % 4 > 0);
  await fc.assert(
    fc.asyncProperty(size, async (size) => {
      await using server = compositor((registry) =>
        Buffer.concat([encode(registry), encode(size << 16)], 48)
      );
      await assert.rejects(Wire.open(soon(), server.env), /compositor: it sent a broken message/);
    }),
    SEEDED,
  );
});
