/** One tree from two sources: UI Automation, and the classic controls that it does not show. */
import type { Deadline } from "../../core/deadline.ts";
import type { Driver, Inspection, WindowInfo } from "../../core/driver.ts";
import { descendants, type Details } from "../../core/element.ts";
import { Classic } from "./classic.ts";
import { handleOf, processOf } from "./handles.ts";
import { explainRank, outranksUs } from "./processes.ts";
import { Automation } from "./uia/automation.ts";
import { listWindows } from "./windows.ts";

export class Elements {
  readonly automation = new Automation();
  readonly #classic = new Classic();

  of(id: string): Automation | Classic {
    return id.startsWith("u") ? this.automation : this.#classic;
  }

  async tree(deadline: Deadline, window: WindowInfo): ReturnType<Driver["tree"]> {
    const pid = processOf(handleOf(window.id));
    if (outranksUs(pid)) return { noTree: explainRank(pid), starting: false };
    const popups = listWindows().filter((other) => other.kind === "popup" && other.pid === window.pid);
    const { root, handles = new Set<bigint>() } = await this.automation.read(deadline, window, popups) ?? {};
    if (root?.cut) return root;
    const hasMenuBar = !!root && descendants(root).some(({ role }) => role === "menubar");
    const classic = this.#classic.read(deadline, window, popups, { handles, hasMenuBar });
    if (root) return { ...root, children: [...root.children, ...classic.children] };
    return classic.children.length
      ? classic
      : { noTree: "It has no standard controls, and tells UI Automation nothing.", starting: false };
  }

  async inspect(deadline: Deadline, ids: string[], wanted: Inspection): Promise<(Details | undefined)[]> {
    const answers = new Map<string, Details | undefined>();
    for (const [source, own] of Map.groupBy(ids, (id) => this.of(id))) {
      (await source.inspect(deadline, own, wanted)).forEach((details, index) =>
        answers.set(own[index], details)
      );
    }
    return ids.map((id) => answers.get(id));
  }
}
