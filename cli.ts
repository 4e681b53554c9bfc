#!/usr/bin/env -S deno run -A
import { GUEST_ARGUMENT } from "./sandbox/guest-argument.ts";

if (Deno.args[0] === GUEST_ARGUMENT) {
  await import("./sandbox/guest/main.ts");
} else {
  const { main } = await import("./commands/main.ts");
  Deno.exit(await main(Deno.args));
}
