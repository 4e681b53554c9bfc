/** Carries out an action through Deskhand's public API. */
import { AgentError, type App, type LibraryAgent, type Locator, type Role } from "../../mod.ts";
import { type Control, controlNamed, type ToolkitName } from "./form.ts";
import type { Action } from "./generator.ts";
import type { RunningForm } from "./launch.ts";
import type { Outcome } from "./oracle.ts";

/** The roles that a toolkit's snapshot shows for a list, where that is not `listbox`. */
const LIST_ROLES: Partial<Record<ToolkitName, Role>> = {
  gtk4: "list",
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
  switch (kind) {
    case "checkbox":
    case "button":
      return app.getByRole(kind, { name: label });
    case "radio":
      // GTK 4.8 calls its radio buttons check boxes.
      return app.getByRole(toolkit === "gtk4" ? "checkbox" : "radio", { name: value });
    case "rows":
      return app.getByRole("button", { name: `View ${value}` });
    case "tabs":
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

/** Takes a snapshot, and returns the ref of the "Mark" button that follows the row's "View" button. */
async function refInRow(app: App, row: string, timeout: number): Promise<string> {
  const pattern = new RegExp(`"View ${row}".*\\n.*button "Mark".*\\[ref=(\\w+)\\]`);
  const ref = pattern.exec(await app.snapshot({ timeout }))?.[1];
  if (!ref) throw new AgentError({ goal: `find the row ${row}`, found: "the snapshot does not list it" });
  return ref;
}

/** Arms the action's disturbance, performs the action, and returns what Deskhand said. */
export async function perform(
  agent: LibraryAgent,
  form: RunningForm,
  { action, timeout }: { action: Action; timeout: number },
): Promise<Outcome> {
  const { app, channel } = form;
  try {
    const ref = action.byRef ? await refInRow(app, action.value, timeout) : undefined;
    if (action.disturbance) await channel.ask(`arm ${action.disturbance.name} ${action.disturbance.after}`);
    const result = await (ref ? agent.call("gui_click", { ref, timeout }) : act(form, action, timeout));
    return { ok: true, effect: (result as { effect?: string } | undefined)?.effect };
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    return { ok: false, sent: error.sent, message: error.message.split("\n")[0] };
  }
}
