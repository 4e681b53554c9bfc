/**
 * Opens the PyQt form for the two contracts, on any system. TEST_PYTHON names a Python that has PyQt5 or PyQt6,
 * and TEST_PYQT chooses between the two.
 */
import { spawnSync } from "node:child_process";
import { fixture, trustingAgent } from "./desktop.ts";
import { tempFolder } from "./folder.ts";

/** On Windows, `python` would open a console window too. */
const PYTHON = Deno.env.get("TEST_PYTHON") ||
  { linux: "/usr/bin/python3", windows: "pythonw", darwin: "python3" }[Deno.build.os];
const FORM = fixture("contract-form.py");
const TITLE = "Contract form";
const START_TIMEOUT_MS = 60_000;

/** The reason to skip a test of the form, or false if the form can run. */
export function needsPyQt() {
  const found = ["PyQt6", "PyQt5"].some((name) => spawnSync(PYTHON, ["-c", `import ${name}`]).status === 0);
  return !found && "They need PyQt. Run `pip install PyQt6`, and name that Python in TEST_PYTHON.";
}

async function openWith(flags) {
  await using held = new AsyncDisposableStack();
  const folder = held.use(tempFolder({ log: "" }));
  const agent = held.use(trustingAgent());
  const app = await agent.launch(PYTHON, ["-B", FORM, folder.at("log"), ...flags], {
    timeout: START_TIMEOUT_MS,
  });
  held.defer(() => app.kill());
  await app.getByRole("button", { name: "One" }).waitFor({ timeout: START_TIMEOUT_MS });
  const events = () => folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line));
  return { app, events, held: held.move() };
}

/** The `open` of `driverContract`. `createDriver` gets the environment. */
export async function openForDriver(createDriver) {
  const { events, held } = await openWith([]);
  const driver = await createDriver(Deno.env.toObject());
  held.defer(() => driver.close());
  return { driver, title: TITLE, events, close: () => held.disposeAsync() };
}

/** The `open` of `actionContract`. */
export async function openForActions() {
  const files = tempFolder();
  const { app, events, held } = await openWith(["--edits-only"]);
  // Windows keeps a folder while a program's file dialog has been in it, so the program ends first.
  const close = () => held.disposeAsync().finally(files[Symbol.dispose]);
  return { app, title: TITLE, events, folder: files.path, close };
}
