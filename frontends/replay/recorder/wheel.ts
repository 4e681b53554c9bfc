/** Decides whether a turn of the wheel matters. Scrolling mostly does not, as a script's actions scroll by themselves. */
import type { WindowInfo } from "../../../core/driver.ts";
import type { Role } from "../../../core/element.ts";
import { describeElement } from "../../../desktop/match.ts";
import { chainOf } from "../../../desktop/rows.ts";
import type { RecorderContext } from "./context.ts";
import { hitIn, holdsText, isBareArea } from "./hit.ts";
import type { Arrival } from "./input-feed.ts";

/** The wheel changes the value of these controls in most toolkits. */
const VALUE_ROLES: ReadonlySet<Role> = new Set(["spinbutton", "slider", "combobox", "tab"]);
const SCROLLING_ROLES: ReadonlySet<Role> = new Set(["table", "tree", "list", "listbox", "document", "menu"]);

export class Wheel {
  /** The ids of the windows in which something has been scrolled. */
  readonly #scrolled = new Set<string>();

  constructor(private readonly context: RecorderContext) {}

  noteScrolling({ id }: WindowInfo): void {
    this.#scrolled.add(id);
  }

  hasScrolled({ id }: WindowInfo): boolean {
    return this.#scrolled.has(id);
  }

  /** `surface` is the granted window or popup under the pointer. */
  handle({ modifiers, pointer }: Arrival, surface: WindowInfo): void {
    const { scenes, actions } = this.context;
    if (surface.kind === "popup") return;
    this.noteScrolling(surface);
    const hit = scenes.current && hitIn(scenes.current, surface, pointer!);
    if (modifiers.some((key) => key !== "Shift")) {
      actions.addOmission(`the wheel with ${modifiers.join("+")} held`, hit);
      return;
    }
    if (!hit) {
      actions.addOmission("the wheel over a window that had not been read");
      return;
    }
    const { scene, element } = hit;
    const chain = chainOf(scene.root, element.id);
    // A web page scrolls under a control, unless that control has the focus.
    const isInPage = chain.some(({ role }) => role === "document") && !element.states.includes("focused");
    if (VALUE_ROLES.has(element.role) && !isInPage) {
      actions.addOmission(`the wheel over ${describeElement(element)}, which may have changed it`, hit);
    } else if (
      (isBareArea(element) || element.foundBy) && !holdsText(element) &&
      !chain.some(({ role }) => SCROLLING_ROLES.has(role))
    ) {
      actions.addOmission(
        "the wheel over an area that has no elements, which may have moved or zoomed it",
        hit,
      );
    }
  }
}
