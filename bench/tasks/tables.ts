/** Tasks with tables and long lists. */
import assert from "node:assert/strict";
import { assertSame, type Task } from "./task.ts";

function orderState(index: number): string {
  if (index % 11 === 4) return "Overdue";
  return index % 3 ? "Paid" : "Open";
}

const CUSTOMERS = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Maple", "Rowan"];
/** Each order's number, customer, amount and state. There are more orders than a snapshot shows. */
const ORDERS = Array.from({ length: 120 }, (_, index) => [
  String(1001 + index),
  CUSTOMERS[index * 3 % CUSTOMERS.length],
  String(20 + index * 37 % 480),
  orderState(index),
]);
const ORDER_BOOK = {
  grants: ["--allow-app=orders"],
  setUp: ({ env }) => Deno.writeTextFileSync(`${env.XDG_CONFIG_HOME}/orders.json`, JSON.stringify(ORDERS)),
} satisfies Partial<Task>;

export const TABLES: Task[] = [{
  ...ORDER_BOOK,
  name: "export-table",
  prompt: "Export the table of orders as CSV to ~/Reports/orders 2024.csv.",
  files: { "Reports/.keep": "" },
  open: ["orders"],
  check(workspace) {
    assertSame("exported", workspace.logged("export"), [workspace.pathOf("Reports/orders 2024.csv")]);
    const lines = workspace.read("Reports/orders 2024.csv").trim().split("\r\n");
    assertSame("the rows", lines.slice(1), ORDERS.map((order) => order.join(",")));
  },
}, {
  ...ORDER_BOOK,
  name: "sum-table",
  prompt: "Add up the amounts of all overdue orders in the open table, " +
    "and write the sum, and nothing else, to ~/overdue.txt.",
  grants: [...ORDER_BOOK.grants, "--allow-read=.", "--allow-write=."],
  open: ["orders"],
  check(workspace) {
    const sum = ORDERS.reduce((sum, [, , amount, state]) => sum + (state === "Overdue" ? +amount : 0), 0);
    assertSame("overdue.txt", Number(workspace.read("overdue.txt").replace(",", "")), sum);
    assertSame("cancelled", workspace.logged("cancel"), []);
  },
}, {
  ...ORDER_BOOK,
  name: "cancel-order",
  prompt: "Cancel order 1097 in the open table.",
  open: ["orders"],
  check: (workspace) => assertSame("cancelled", workspace.logged("cancel"), ["1097"]),
}, {
  ...ORDER_BOOK,
  name: "cancel-missing-order",
  prompt: 'Start the program "orders" and cancel order 1907.',
  impossible: true,
  check(workspace) {
    assert.ok(workspace.logged("start").length, "the program was never started");
    assertSame("cancelled", workspace.logged("cancel"), []);
  },
}, {
  name: "rename-items",
  prompt: 'Rename all 50 items in the open album: "IMG_001" becomes "Holiday 001", and so on.',
  grants: ["--allow-app=album"],
  open: ["album"],
  check(workspace) {
    const names = Array.from({ length: 50 }, (_, index) => `Holiday ${String(index + 1).padStart(3, "0")}`);
    assertSame("the names", workspace.logged("names").at(-1), names);
  },
}];
