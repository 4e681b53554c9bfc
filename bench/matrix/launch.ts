/** Starts the form of one toolkit, as a user of Deskhand would, and ends it. */
import { fileURLToPath } from "node:url";
import type { App, LibraryAgent } from "../../mod.ts";
import { chromiumCommand, firefoxCommand } from "../browsers.ts";
import { Channel, describeControl } from "./channel.ts";
import { CONTROLS, has, type ToolkitName } from "./form.ts";

export interface RunningForm extends AsyncDisposable {
  toolkit: ToolkitName;
  app: App;
  appName: string;
  channel: Channel;
}

const START_TIMEOUT_MS = 60_000;
const PYTHON_FORMS: Partial<Record<ToolkitName, string>> = {
  gtk3: "gtk_form.py",
  gtk4: "gtk_form.py",
  qt5: "qt_form.py",
  qt6: "qt_form.py",
  wx: "wx_form.py",
  tk: "tk_form.py",
};

function programPath(name: string): string {
  return fileURLToPath(new URL(`programs/${name}`, import.meta.url));
}

function commandFor(toolkit: ToolkitName, port: number, descriptions: string[]): string[] {
  // The profile lies in the temporary folder of the worker, which is removed with the worker.
  if (toolkit === "chromium") return chromiumCommand(Deno.makeTempDirSync(), port);
  if (toolkit === "firefox") return firefoxCommand(Deno.makeTempDirSync(), port);
  const withoutTree = toolkit === "swing" ? ["-Djavax.accessibility.assistive_technologies="] : [];
  const program = toolkit.startsWith("swing")
    ? [
      "java",
      "-XX:TieredStopAtLevel=1",
      "-Dawt.useSystemAAFontSettings=on",
      ...withoutTree,
      programPath("SwingForm.java"),
    ]
    : ["/usr/bin/python3", "-B", programPath(PYTHON_FORMS[toolkit]!)];
  return [...program, toolkit, String(port), ...descriptions];
}

/** On Linux, a launched program leads its own process group, which also holds a browser's other processes. */
function endGroup(pid: number): void {
  try {
    Deno.kill(Deno.build.os === "windows" ? pid : -pid, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

export async function launchForm(
  agent: LibraryAgent,
  { toolkit, program }: { toolkit: ToolkitName; program?: string },
): Promise<RunningForm> {
  await using resources = new AsyncDisposableStack();
  const controls = CONTROLS.filter((control) => has(toolkit, control));
  const isPage = toolkit === "chromium" || toolkit === "firefox";
  const channel = resources.use(isPage ? Channel.forPage(controls) : await Channel.forNativeForm());
  const descriptions = controls.map(describeControl);
  const [command, ...args] = program
    ? [program, toolkit, String(channel.port), ...descriptions]
    : commandFor(toolkit, channel.port, descriptions);
  const timeout = START_TIMEOUT_MS;
  const launched = await agent.call<{ app: string; pid: number }>("gui_launch", { command, args, timeout });
  resources.defer(() => endGroup(launched.pid));
  await channel.ask("reset");
  const app = agent.app(launched.app);
  await app.getByLabel("Customer").waitFor({ timeout });
  const held = resources.move();
  return { toolkit, app, appName: launched.app, channel, [Symbol.asyncDispose]: () => held.disposeAsync() };
}
