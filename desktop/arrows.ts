/** Reaches an item of an open menu or list with the arrow keys, where the pointer cannot. */
import { type Context, NotYet, until } from "../base/context.ts";
import { AgentError } from "../base/errors.ts";
import type { Desktop } from "./desktop.ts";
import { descendants, MENU_ITEM_ROLES } from "./element.ts";
import { holding } from "./keys.ts";
import { describeElement, type Match } from "./locate.ts";
import { activate } from "./windows.ts";

/** Enter is pressed only once the program says that the item is the highlighted one. */
export function chooseByKeys(
  desktop: Desktop,
  context: Context,
  { window, element }: Match,
): Promise<NotYet | undefined> {
  const { driver } = desktop;
  const goal = `choose ${describeElement(element)}`;
  const press = (key: string): Promise<void> => driver.input(context, holding([key]), window.id);
  return desktop.exclusive(context, async () => {
    // Its submenu is open already, and would take the keys.
    if (descendants(element).some((item) => item !== element && MENU_ITEM_ROLES.has(item.role))) return;
    const active = await activate(desktop, context, window);
    if (active instanceof NotYet) return active;
    let steps = 0;
    await until(context, { goal }, async () => {
      const [now] = await driver.inspect(context, [element.id], { states: true });
      if (!now || !await driver.inputGrabbed(context)) {
        throw new AgentError(`Cannot ${goal}: its list has closed. Open it again.`, "gone");
      }
      if (now.states!.includes("selected") || now.states!.includes("focused")) return;
      await press(steps++ ? "ArrowDown" : "Home");
      return new NotYet("the arrow keys do not reach it");
    });
    await press("Enter");
  });
}
