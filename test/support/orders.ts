import { fixture } from "./desktop.ts";
import { workplace } from "./workplace.ts";

export const FLAGS = ["--virtual", "--allow-app=orders", "--allow-read=."];

/** A workplace in which scripts can launch the order form. `saved` gives the orders that the form has saved. */
export function placeWithOrders(files = {}) {
  const place = workplace({ log: "", ...files }, {
    PATH: `${fixture("")}:${Deno.env.get("PATH")}`,
    PYTHONDONTWRITEBYTECODE: "1",
  });
  place.options.env.LEDGER_LOG = place.work.at("log");
  const saved = () => place.work.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line)[1][0]);
  return { ...place, saved, job: (code, ...flags) => place.agent(...FLAGS, ...flags, place.script(code)) };
}
