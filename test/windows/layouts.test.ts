/** The compiler checks our tables against the Windows headers. Nothing runs. */
import assert from "node:assert/strict";
import { LAYOUTS, LAYOUTS_32, WIN } from "../../ffi/windows/constants.ts";
import { SYMBOLS } from "../../ffi/windows/symbols.ts";
import { tempFolder } from "../support/folder.ts";
import { compileForWindows } from "../support/wine.ts";

const HEADERS = ["windows", "commctrl", "dwmapi", "hidusage", "winternl", "psapi", "stddef"];
const PRELUDE = [
  "#define _WIN32_WINNT 0x0a00",
  "#define NTDDI_VERSION 0x0a000004",
  ...HEADERS.map((name) => `#include <${name}.h>`),
];
const SIZES = { i16: 2, u16: 2, i32: 4, u32: 4, isize: 8, usize: 8, pointer: 8, buffer: 8, function: 8 };
const POINTER_CLASS = 5;

/** Gives the prototypes of the headers. */
function compile(claims, flags = []) {
  const checks = claims.map((claim) => `_Static_assert(${claim}, ${JSON.stringify(claim)});`);
  using folder = tempFolder({ "check.c": [...PRELUDE, ...checks].join("\n") });
  compileForWindows(folder.at("check.c"), folder.at("check.s"), [
    "-S",
    "-aux-info",
    folder.at("prototypes"),
    ...flags,
  ]);
  return folder.read("prototypes");
}

function layoutClaims(layouts) {
  return Object.entries(layouts).flatMap(([struct, { size, fields }]) => [
    `sizeof(${struct}) == ${size}`,
    ...Object.entries(fields).map(([field, [offset, bytes]]) =>
      `offsetof(${struct}, ${field}) == ${offset} && sizeof(((${struct} *)0)->${field}) == ${bytes}`
    ),
  ]);
}

Deno.test("constants are those of the headers", () => {
  compile(
    Object.entries(WIN).map(([name, value]) =>
      `(long long)(${name}) == ${value}LL || (unsigned)(long long)(${name}) == ${value}LL`
    ),
  );
  assert.throws(() => compile(["WM_NULL == 1"]), /static assertion failed/);
});

Deno.test("structs lie as the compiler lays them, also in 32-bit programs", () => {
  compile(layoutClaims(LAYOUTS));
  compile(layoutClaims(LAYOUTS_32), ["-m32"]);
});

Deno.test("functions take and give what the headers say", () => {
  const prototypes = compile([]);
  const claims = Object.values(SYMBOLS).flatMap(Object.entries).flatMap(
    ([key, { name = key, parameters, result }]) => {
      const [, returned, list] = new RegExp(`extern (.*?) ?\\b${name} \\((.*)\\);`).exec(prototypes) ??
        assert.fail(name);
      const types = [returned, ...list === "void" ? [] : list.split(", ")];
      assert.equal(types.length, parameters.length + 1, name);
      return [result, ...parameters].map((ours, n) => {
        if (ours === "void") return `__builtin_types_compatible_p(${types[n]}, void)`;
        const pointer = types[n] === "LPARAM"
          ? 1
          : `__builtin_classify_type(*(${types[n]} *)0) == ${POINTER_CLASS}`;
        return `/* ${name} ${n} */ sizeof(${types[n]}) == ${SIZES[ours]} && ${
          ["pointer", "buffer", "function"].includes(ours) ? pointer : 1
        }`;
      });
    },
  );
  compile(claims);
});
