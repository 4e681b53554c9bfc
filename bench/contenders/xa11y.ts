/** xa11y as a contender; see protocol.ts. */
import { setTimeout as sleep } from "node:timers/promises";
import { ANSWER_TIMEOUT_MS, digits, type ElementInfo, PRESS_MS, serve } from "../protocol.ts";

const STATES = ["enabled", "focused", "selected", "expanded", "editable"] as const;

interface Parent {
  children(): Promise<Element[]>;
}

interface Element extends Parent, Record<typeof STATES[number], boolean | null> {
  role: string;
  name: string | null;
  value: string | null;
  bounds: ElementInfo["bounds"];
  visible: boolean;
  checked: "on" | "off" | "mixed" | null;
  press(): Promise<void>;
}

interface Xa11y {
  App: { byPid(pid: number): Promise<Parent> };
}

// A specifier in a variable keeps the package out of the project's lock file and type check.
const PACKAGE = "npm:@crowecawcaw/xa11y@0.15.4";
const { App }: Xa11y = (await import(PACKAGE)).default;

/**
 * Whether the element has no children worth reading. GTK 4 names a button that wraps another by its class.
 */
function isLeaf({ role, name }: Element): boolean {
  return role === "scroll_bar" || role === "button" && !!name && !name.startsWith("Gtk");
}

/** xa11y calls the items of a closed GTK 3 menu visible. GTK puts them, and what is scrolled away, far off. */
function isOffScreen({ bounds }: Element): boolean {
  return Boolean(bounds && bounds.x < -1e9);
}

/** Reading all branches at once is faster than `locator("*").elements()`, and can leave hidden ones out. */
async function visibleDescendants(parent: Parent, scrolls = false): Promise<Element[]> {
  const children = (await parent.children()).filter((child) =>
    child.visible && (scrolls || !isOffScreen(child))
  );
  const branches = children.map(async (child) =>
    isLeaf(child) ? [child] : [child, ...await visibleDescendants(child, scrolls)]
  );
  return (await Promise.all(branches)).flat();
}

function factsOf(element: Element): ElementInfo {
  const { role, name, value, bounds, checked } = element;
  const states = [...STATES.filter((state) => element[state]), ...checked === "on" ? ["checked"] : []];
  return { role, name: name ?? "", states, value, bounds };
}

await serve({
  snapshot: async ({ app, pid }) =>
    (await visibleDescendants(await App.byPid(pid), app === "widgets")).map(factsOf),
  async calculate({ pid, keys, answer }) {
    const elements = await visibleDescendants(await App.byPid(pid));
    const buttons = keys.map((key) =>
      elements.find(({ role, name }) => role === "button" && name?.split(" ")[0] === key)!
    );
    const pressed = new Map<Element, number>();
    for (const button of buttons) {
      if (pressed.has(button)) {
        await sleep(Math.max(0, pressed.get(button)! + PRESS_MS - performance.now()));
      }
      await button.press();
      pressed.set(button, performance.now());
    }
    // xa11y reads no value from a GTK 4.8 text view, so the answer comes from the list of past results.
    const history = elements.find(({ role }) => role === "list")!;
    const deadline = performance.now() + ANSWER_TIMEOUT_MS;
    while (performance.now() < deadline) {
      const label = (await visibleDescendants(history)).find(({ name }) => digits(name ?? "") === answer);
      if (label) return label.name!;
      await sleep(2);
    }
    throw new Error("The answer did not show.");
  },
});
