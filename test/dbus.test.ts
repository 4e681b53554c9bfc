import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { Inbox } from "../ffi/dbus/read.ts";
import { FIELD, MESSAGE } from "../ffi/dbus/symbols.ts";
import { Outbox } from "../ffi/dbus/write.ts";

const SEEDED = { seed: 5, numRuns: 200 };

const text = fc.string({ unit: "grapheme" }).filter((one) => !one.includes("\0"));
const { argument } = fc.letrec((tie) => ({
  argument: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(fc.constant("s"), text),
    fc.tuple(fc.constant("i"), fc.integer()),
    fc.tuple(fc.constant("u"), fc.integer({ min: 0, max: 2 ** 32 - 1 })),
    fc.tuple(fc.constant("d"), fc.double()),
    fc.tuple(fc.constant("b"), fc.boolean()),
    fc.tuple(fc.constant("v"), tie("argument")),
    fc.tuple(fc.constant("a{sv}"), fc.dictionary(text, tie("argument"), { maxKeys: 3 })),
  ),
}));
const calls = fc.array(fc.array(argument, { maxLength: 4 }), { minLength: 1, maxLength: 4 });

function valueOf([type, value]) {
  if (type === "a{sv}") return Object.entries(value).map(([key, inner]) => [key, valueOf(inner)]);
  return type === "v" ? valueOf(value) : value;
}

function written(bodies) {
  const outbox = new Outbox();
  for (const [index, args] of bodies.entries()) {
    outbox.add(index + 1, { destination: ":1.7", path: "/a" }, { iface: "b.c", member: `M${index}` }, args);
  }
  return outbox.unsent;
}

function read(bytes, piece = Infinity) {
  const inbox = new Inbox();
  const messages = [];
  for (let at = 0; at < bytes.length;) {
    const room = inbox.freeSpace();
    const part = bytes.subarray(at, at + Math.min(piece, room.length));
    room.set(part);
    inbox.markReceived(part.length);
    at += part.length;
    for (let message; (message = inbox.next());) messages.push(message);
  }
  return messages;
}

Deno.test("D-Bus calls read back as they were written, however the socket cuts them", () => {
  fc.assert(
    fc.property(calls, fc.integer({ min: 1, max: 300 }), (bodies, piece) => {
      assert.deepEqual(
        read(written(bodies), piece).map(({ fields, body }) => [fields[FIELD.member], body]),
        bodies.map((args, index) => [`M${index}`, args.map(valueOf)]),
      );
    }),
    SEEDED,
  );
});

Deno.test("a message that is larger than both buffers passes whole", () => {
  const long = "文".repeat(200_000);
  assert.deepEqual(read(written([[["s", long]], [["i", -1]]])).map(({ body }) => body), [[long], [-1]]);
});

Deno.test("damaged bytes give messages or a RangeError, and nothing else", () => {
  fc.assert(
    fc.property(calls, fc.nat(), fc.nat(255), (bodies, at, byte) => {
      const bytes = written(bodies);
      bytes[at % bytes.length] = byte;
      try {
        assert.ok(read(bytes).length <= bodies.length);
      } catch (error) {
        assert.ok(error instanceof RangeError, error);
      }
    }),
    { ...SEEDED, numRuns: 1000 },
  );
});

Deno.test("a big-endian reply is read", () => {
  const header = "42020001 00000016 00000009 00000014 05017500 00000007 08016700 06612869 73297100 00000000";
  const body = "0000000b 00000000 fffffffe 00000002 686900 00 0102";
  const bytes = Buffer.from(`${header}${body}`.replaceAll(" ", ""), "hex");
  const [{ type, fields, body: values }] = read(bytes);
  assert.deepEqual([type, fields[FIELD.replySerial], values], [MESSAGE.reply, 7, [[[-2, "hi"]], 258]]);
});
