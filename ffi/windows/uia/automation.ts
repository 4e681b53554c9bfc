/** The elements of windows by UI Automation. It keeps the last reading of each window so that ids can be used. */
import { type Deadline, sleep } from "../../../core/deadline.ts";
import type { Inspection, TableData, WindowInfo } from "../../../core/driver.ts";
import type { Action, Details, Element } from "../../../core/element.ts";
import { NoAnswer } from "../../../core/errors.ts";
import type { Rect } from "../../../core/geometry.ts";
import { handleOf } from "../handles.ts";
import { user32 } from "../symbols.ts";
import { act, readActions } from "./actions.ts";
import { Client, ifThere } from "./client.ts";
import { gone } from "./com.ts";
import { command } from "./command.ts";
import { describedHandles, rowOf, toElements } from "./elements.ts";
import { Events } from "./events.ts";
import { type Facts, lineage, type Node, rectOf, text, type Tree } from "./node.ts";
import { boundsNow, clipped, coverOf } from "./placement.ts";
import { statesOf } from "./roles.ts";
import { readTree } from "./tree-reader.ts";
import { readTable, readValue } from "./values.ts";

/** Only so many of the windows read last keep their elements. */
const MAX_WINDOWS = 32;

/** Some programs name a field by what it holds, and a window goes by its title. */
function isRenamed({ facts, role, parent }: Node, now: Facts): boolean {
  return now.ControlType !== facts.ControlType ||
    now.Name !== facts.Name && !!parent && role !== "combobox" && role !== "textbox";
}

/** Its calls block the thread, except while an action runs or a change is waited for. */
export class Automation {
  #open?: { client: Client; events: Events };
  readonly #readings = new Map<string, Tree & { nodes: Map<string, Node> }>();
  /** The clicks that have not returned, by element. */
  readonly #clicks = new Map<string, Promise<unknown>>();

  #client(deadline: Deadline): Client {
    if (!this.#open) {
      const client = new Client();
      this.#open = { client, events: new Events(client.api) };
    }
    this.#open.client.limit(deadline);
    return this.#open.client;
  }

  #drop(window: string): void {
    this.#readings.get(window)?.held.dispose();
    this.#readings.delete(window);
  }

  #forget(window: string): void {
    this.#drop(window);
    this.#open?.events.forget(window);
  }

  #find(element: string): { tree: Tree; node: Node } | undefined {
    const tree = this.#readings.get(element.slice(1, element.indexOf(" ")));
    const node = tree?.nodes.get(element);
    return node && { tree: tree!, node };
  }

  #get(element: string): { tree: Tree; node: Node } {
    const found = this.#find(element);
    if (!found) throw gone();
    return found;
  }

  /** `undefined` if it is gone or renamed. */
  #now(deadline: Deadline, node: Node): Facts | undefined {
    const facts = this.#client(deadline).factsNow(node.remote);
    return facts && !isRenamed(node, facts) ? facts : undefined;
  }

  /** `handles` are the native windows that the tree describes. `undefined` if nothing is known of the window. */
  read(
    deadline: Deadline,
    window: WindowInfo,
    popups: WindowInfo[],
  ): Promise<{ root: Element; handles: Set<bigint> } | undefined> {
    return Promise.try(() => {
      for (const [index, [id, tree]] of [...this.#readings].reverse().entries()) {
        if (index >= MAX_WINDOWS - 1 || !user32().IsWindow(handleOf(tree.window.id))) this.#forget(id);
      }
      const tree = readTree(deadline, this.#client(deadline), window, popups);
      this.#drop(window.id);
      if (!tree?.root.children.length) {
        tree?.held.dispose();
        return void this.#forget(window.id);
      }
      const { root, nodes } = toElements(tree);
      this.#readings.set(window.id, { ...tree, nodes });
      return { root, handles: describedHandles(tree) };
    });
  }

  inspect(deadline: Deadline, elements: string[], wanted: Inspection): Promise<(Details | undefined)[]> {
    const places = new Map<Node, Rect | undefined>();
    const place = (node: Node): Rect | undefined =>
      (places.has(node) ? places : places.set(node, boundsNow(node))).get(node);
    const inspect = (node: Node): Details | undefined => {
      const facts = this.#now(deadline, node);
      if (!facts) return undefined;
      const bounds = rectOf(facts.BoundingRectangle);
      const row = wanted.states ? rowOf(node) : undefined;
      const table = node.role === "cell" && lineage(node).find(({ role }) => role === "table");
      return {
        ...wanted.states && { states: statesOf(facts, node.role, row && this.#now(deadline, row)) },
        ...wanted.bounds && { bounds },
        ...wanted.visible && { visible: facts.IsOffscreen ? undefined : clipped(node, bounds, place) },
        ...wanted.visible && table && { viewport: clipped(table, place(table), place) },
        ...!!wanted.value && readValue(node, facts, wanted.value),
        ...wanted.automationId && !!facts.AutomationId && { automationId: text(facts.AutomationId) },
        ...wanted.actions && readActions(node, facts),
      };
    };
    return Promise.try(() =>
      elements.map((element) => {
        const found = this.#find(element);
        return found && ifThere(() => inspect(found.node));
      })
    );
  }

  async perform(deadline: Deadline, element: string, action: Action): Promise<boolean> {
    const earlier = action.kind === "click" && this.#clicks.get(element);
    if (earlier && !await deadline.race(earlier)) {
      throw new NoAnswer("its program has not finished the last click on it");
    }
    const { tree, node } = this.#get(element);
    const facts = this.#now(deadline, node);
    if (!facts) throw gone();
    if (facts.IsEnabled === false && action.kind !== "reveal") return false;
    return await command(deadline, handleOf(tree.window.id), () => {
      const reply = act(node, facts, action);
      const over = (): boolean => (this.#clicks.delete(element), true);
      if (action.kind === "click") this.#clicks.set(element, reply.then(over, over));
      return reply;
    });
  }

  table(
    deadline: Deadline,
    element: string,
    rows: { from: number; count: number },
  ): Promise<TableData | undefined> {
    return Promise.try(() => readTable(deadline, this.#client(deadline), this.#get(element).node, rows));
  }

  cover(deadline: Deadline, element: string): Promise<string | undefined> {
    return Promise.try(() => {
      const { tree, node } = this.#get(element);
      return coverOf(this.#client(deadline), tree, node);
    });
  }

  async changed(deadline: Deadline, pids: number[]): Promise<void> {
    if (!this.#open) return await sleep(deadline.remaining(), deadline.signal);
    await this.#open.events.changed(deadline, pids, [...this.#readings.values()]);
  }

  inPopup(element: string): boolean {
    return this.#get(element).node.popup !== undefined;
  }

  async close(): Promise<void> {
    for (const window of [...this.#readings.keys()]) this.#forget(window);
    const open = this.#open;
    this.#open = undefined;
    await open?.events.settled();
    open?.client[Symbol.dispose]();
  }
}
