import assert from "node:assert/strict";
import { parseAddress, parseRange } from "../../core/cell-address.ts";

Deno.test("an address is read as people type it", () => {
  assert.deepEqual(parseAddress("A1"), { row: 0, column: 0 });
  for (const address of ["AB150", "ab150", " $AB$150 "]) {
    assert.deepEqual(parseAddress(address), { row: 149, column: 27 });
  }
  for (const address of ["", "A0", "150", "A1B", "A1:B2"]) {
    assert.throws(() => parseAddress(address), /as in B150/);
  }
});

Deno.test("a range is the same from either corner", () => {
  for (const range of ["B2:D3", "D3:B2", "B3:D2"]) {
    assert.deepEqual(parseRange(range), { row: 1, column: 1, rows: 2, columns: 3 });
  }
});
