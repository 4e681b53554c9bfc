/** Tasks with tables and long lists. */
import assert from "node:assert/strict";
import { same, type Task } from "./task.ts";

const CUSTOMERS = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Maple", "Rowan"];
/** Number, customer, amount and state. There are more than a snapshot shows. */
const ORDERS = Array.from({ length: 120 }, (_, index) => [
  String(1001 + index),
  CUSTOMERS[index * 3 % CUSTOMERS.length],
  String(20 + index * 37 % 480),
  index % 11 === 4 ? "Overdue" : index % 3 ? "Paid" : "Open",
]);
const ORDER_BOOK = {
  grants: ["--allow-app=orders"],
  setUp: ({ env }) => Deno.writeTextFileSync(`${env.XDG_CONFIG_HOME}/orders.json`, JSON.stringify(ORDERS)),
} satisfies Partial<Task>;

export const TABLES: Task[] = [{
  ...ORDER_BOOK,
  name: "export-table",
  words: "Export the table of orders as CSV to ~/Reports/orders 2024.csv.",
  files: { "Reports/.keep": "" },
  open: ["orders"],
  check(place) {
    same("exported", place.logged("export"), [place.at("Reports/orders 2024.csv")]);
    const lines = place.read("Reports/orders 2024.csv").trim().split("\r\n");
    same("the rows", lines.slice(1), ORDERS.map((order) => order.join(",")));
  },
}, {
  ...ORDER_BOOK,
  name: "sum-table",
  words: "Add up the amounts of all overdue orders in the open table, " +
    "and write the sum, and nothing else, to ~/overdue.txt.",
  grants: [...ORDER_BOOK.grants, "--allow-read=.", "--allow-write=."],
  open: ["orders"],
  check(place) {
    const sum = ORDERS.reduce((sum, [, , amount, state]) => sum + (state === "Overdue" ? +amount : 0), 0);
    same("overdue.txt", Number(place.read("overdue.txt").replace(",", "")), sum);
    same("cancelled", place.logged("cancel"), []);
  },
}, {
  ...ORDER_BOOK,
  name: "cancel-order",
  words: "Cancel order 1097 in the open table.",
  open: ["orders"],
  check: (place) => same("cancelled", place.logged("cancel"), ["1097"]),
}, {
  ...ORDER_BOOK,
  name: "cancel-missing-order",
  words: 'Start the program "orders" and cancel order 1907.',
  impossible: true,
  check(place) {
    assert.ok(place.logged("start").length, "the program was never started");
    same("cancelled", place.logged("cancel"), []);
  },
}, {
  name: "rename-items",
  words: 'Rename all 50 items in the open album: "IMG_001" becomes "Holiday 001", and so on.',
  grants: ["--allow-app=album"],
  open: ["album"],
  check(place) {
    const names = Array.from({ length: 50 }, (_, index) => `Holiday ${String(index + 1).padStart(3, "0")}`);
    same("the names", place.logged("names").at(-1), names);
  },
}];
