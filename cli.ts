#!/usr/bin/env -S deno run -A --v8-flags=--optimize-for-size
// Without that flag V8 lets a long run's heap grow to several times the size of its live data.
import {
  CLIENT_ARGUMENT,
  DRIVER_ARGUMENT,
  GUEST_ARGUMENT,
  RESTORE_ARGUMENT,
  SESSION_ARGUMENT,
} from "./core/subprocess-flags.ts";
import { endSpareGuest, startSpareGuest } from "./sandbox/spawn.ts";

if (Deno.args[0] === GUEST_ARGUMENT) {
  await import("./sandbox/guest/main.ts");
} else if (Deno.args[0] === DRIVER_ARGUMENT) {
  await import("./desktop/isolated/main.ts");
} else if (Deno.args[0] === RESTORE_ARGUMENT) {
  await import("./ffi/x11/restore.ts");
} else if (Deno.args[0] === SESSION_ARGUMENT) {
  await import("./frontends/cli/named-session/server.ts");
} else if (Deno.args[0] === CLIENT_ARGUMENT) {
  await import("./frontends/client-host/main.ts");
} else {
  // Parsing the command line takes code that has yet to load, so this guesses whether it runs a script.
  const firstWord = Deno.args.find((word) => !word.startsWith("-")) ?? "";
  if (/^run$|\.m?[jt]s$/.test(firstWord)) startSpareGuest();
  const { main } = await import("./frontends/cli/main.ts");
  const status = await main(Deno.args);
  await endSpareGuest();
  if (Deno.build.os === "windows") (await import("./ffi/windows/console.ts")).keepOwnConsoleOpen();
  Deno.exit(status);
}
