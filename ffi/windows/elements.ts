/** Builds one tree from two sources: UI Automation, and the classic controls that UI Automation omits. */
import type { Deadline } from "../../core/deadline.ts";
import type { Driver, Inspection, WindowInfo } from "../../core/driver.ts";
import { descendants, type Details, type TreeOptions } from "../../core/element.ts";
import { ClassicControls } from "./classic.ts";
import { handleOf, inputStateOf, processOf } from "./handles.ts";
import { hasMoreRights, moreRightsReason } from "./processes.ts";
import { user32 } from "./symbols.ts";
import { Automation } from "./uia/automation.ts";
import { listWindows } from "./windows.ts";

function popupsOf({ pid }: WindowInfo, windows: WindowInfo[]): WindowInfo[] {
  return windows.filter((other) => other.kind === "popup" && other.pid === pid);
}

export class Elements {
  readonly automation = new Automation();
  readonly #classic = new ClassicControls();

  /** Returns the source that made this element id. */
  sourceOf(id: string): Automation | ClassicControls {
    return id.startsWith("u") ? this.automation : this.#classic;
  }

  async tree(deadline: Deadline, window: WindowInfo, options?: TreeOptions): ReturnType<Driver["tree"]> {
    const pid = processOf(handleOf(window.id));
    if (hasMoreRights(pid)) {
      const { found, hint } = moreRightsReason(pid);
      return { noTree: `${found}. ${hint}`, starting: false };
    }
    const popups = popupsOf(window, listWindows());
    const reading = await this.automation.read(deadline, window, popups, options);
    if (reading && "noTree" in reading) return reading;
    const { root, handles = new Set<bigint>() } = reading ?? {};
    if (root?.cut) return root;
    const hasMenuBar = !!root && descendants(root).some(({ role }) => role === "menubar");
    const classic = this.#classic.read(deadline, window, popups, { handles, hasMenuBar }, options);
    if (root) return { ...root, children: [...root.children, ...classic.children] };
    return classic.children.length
      ? classic
      : { noTree: "It has no standard controls, and tells UI Automation nothing.", starting: false };
  }

  /**
   * The menus of XAML and Windows Forms neither capture the mouse nor run a menu loop, and their windows look like
   * those of tooltips. Only the elements tell that such a menu is open.
   */
  isInputGrabbed(deadline: Deadline): boolean {
    if (inputStateOf(user32().GetForegroundWindow()).grabbed) return true;
    const windows = listWindows();
    const active = windows.find(({ active }) => active);
    const popups = active ? popupsOf(active, windows).filter(({ tooltip }) => !tooltip) : [];
    return popups.length > 0 && this.automation.hasOpenMenu(deadline, active!, popups);
  }

  async inspect(deadline: Deadline, ids: string[], wanted: Inspection): Promise<(Details | undefined)[]> {
    const answers = new Map<string, Details | undefined>();
    for (const [source, sourceIds] of Map.groupBy(ids, (id) => this.sourceOf(id))) {
      const results = await source.inspect(deadline, sourceIds, wanted);
      for (const [index, details] of results.entries()) answers.set(sourceIds[index], details);
    }
    return ids.map((id) => answers.get(id));
  }
}
