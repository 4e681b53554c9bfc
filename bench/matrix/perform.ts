/** Carries out an action through Deskhand's public API. */
import type { SnapshotNode } from "../../desktop/snapshot.ts";
import { AgentError, type LibraryAgent, type Locator, type Role } from "../../mod.ts";
import { type Control, controlNamed, isBySight, type ToolkitName } from "./form.ts";
import type { Action } from "./generator.ts";
import type { RunningForm } from "./launch.ts";
import type { Outcome } from "./oracle.ts";

/** The roles that a toolkit's snapshot shows for a list, where that is not `listbox`. */
const LIST_ROLES: Partial<Record<ToolkitName, Role>> = {
  gtk4: "list",
  swingTree: "list",
  qt5: "list",
  qt6: "list",
  wx: "table",
};

/** Only a page gives its lists a name. The others are told apart by their order. */
function locateList({ toolkit, app }: RunningForm, label: string): Locator {
  if (toolkit === "chromium" || toolkit === "firefox") return app.getByRole("listbox", { name: label });
  return app.getByRole(LIST_ROLES[toolkit] ?? "listbox").nth(label === "Fruit" ? 0 : 1);
}

function locate(form: RunningForm, { kind, label }: Control, { verb, value }: Action): Locator {
  const { toolkit, app } = form;
  // Sight takes a button with a shaded ground for a text, and the manual advises getByText for that.
  const button = (name: string): Locator =>
    isBySight(toolkit) ? app.getByText(name) : app.getByRole("button", { name });
  switch (kind) {
    case "checkbox":
      return verb === "click" && isBySight(toolkit)
        ? app.getByText(label)
        : app.getByRole(kind, { name: label });
    case "button":
      return button(label);
    case "radio":
      if (verb === "click" && isBySight(toolkit)) return app.getByText(value);
      // GTK 4.8 calls its radio buttons check boxes.
      return app.getByRole(toolkit === "gtk4" ? "checkbox" : "radio", { name: value });
    case "rows":
      return button(`View ${value}`);
    case "tabs":
      if (verb === "click" && isBySight(toolkit)) return app.getByText(value);
      // A browser's own tabs come before the page's.
      return verb === "select" ? app.getByRole("tablist").last() : app.getByRole("tab", { name: value });
    case "list":
      return verb === "select" ? locateList(form, label) : app.getByText(value);
    default:
      return app.getByLabel(label);
  }
}

function act(form: RunningForm, action: Action, timeout: number): Promise<unknown> {
  const { verb, value } = action;
  const control = controlNamed(action.control);
  if (verb === "menu") return form.app.menu(control.label, value);
  const locator = locate(form, control, action);
  switch (verb) {
    case "click":
    case "dblclick":
      return locator[verb]({ timeout });
    case "check":
      return value === "false" ? locator.uncheck({ timeout }) : locator.check({ timeout });
    case "setValue":
      return locator.setValue(Number(value), { timeout });
    default:
      return locator[verb](value, { timeout });
  }
}

function flatten(nodes: SnapshotNode[]): SnapshotNode[] {
  return nodes.flatMap((node) => [node, ...flatten(node.children)]);
}

/** Takes a snapshot, and returns the ref of the "Mark" button that follows the row's "View" button. */
async function refInRow(
  agent: LibraryAgent,
  form: RunningForm,
  row: string,
  timeout: number,
): Promise<string> {
  const bySight = isBySight(form.toolkit);
  const args = { app: form.appName, timeout, ...bySight && { json: true } };
  const nodes = flatten(await agent.call<SnapshotNode[]>(bySight ? "gui_snapshot" : "gui_tree", args));
  const index = nodes.findIndex(({ name }) => name === `View ${row}`);
  // Sight does not always list a row's texts together, so there the row is told by its place.
  const top = nodes[index]?.bounds?.y ?? Infinity;
  const isLevel = ({ bounds }: SnapshotNode): boolean =>
    bounds !== undefined && Math.abs(bounds.y - top) < bounds.height;
  const candidates = index < 0 ? [] : bySight ? nodes.filter(isLevel) : nodes.slice(index);
  const ref = candidates.find(({ name }) => name === "Mark")?.ref;
  if (!ref) throw new AgentError({ goal: `find the row ${row}`, found: "the snapshot does not list it" });
  return ref;
}

/** Arms the action's disturbance, performs the action, and returns what Deskhand said. */
export async function perform(
  agent: LibraryAgent,
  form: RunningForm,
  { action, timeout }: { action: Action; timeout: number },
): Promise<Outcome> {
  try {
    const ref = action.byRef ? await refInRow(agent, form, action.value, timeout) : undefined;
    if (action.disturbance) {
      await form.channel.ask(`arm ${action.disturbance.name} ${action.disturbance.after}`);
    }
    const result = await (ref ? agent.call("gui_click", { ref, timeout }) : act(form, action, timeout));
    return { ok: true, effect: (result as { effect?: string } | undefined)?.effect };
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    return { ok: false, sent: error.sent, message: error.message.split("\n")[0] };
  }
}
