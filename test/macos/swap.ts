/** Makes this process, and the driver processes that it starts, reach the double in place of macOS. */
import { fileURLToPath } from "node:url";

const [{ dlopen, Command }, built] = [Deno, Deno.env.get("DOUBLE_FOLDER")];
const TOOLS = {
  "/usr/bin/open": fileURLToPath(new URL("../fixtures/macos/open", import.meta.url)),
  "/usr/sbin/screencapture": `${built}/screencapture`,
};

export function swapIn(held = new DisposableStack()) {
  const replace = (name, value) => {
    const before = Object.getOwnPropertyDescriptor(Deno, name);
    Object.defineProperty(Deno, name, { value, configurable: true });
    held.defer(() => Object.defineProperty(Deno, name, before));
  };
  const { arch } = Deno.build;
  replace("build", { ...Deno.build, os: "darwin" });
  replace(
    "dlopen",
    (file, symbols) => dlopen(/^\/System\/|\.dylib$/.test(file) ? `${built}/${arch}.so` : file, symbols),
  );
  replace("Command", function (program, options) {
    const preload = program === Deno.execPath() ? ["run", `--preload=${import.meta.url}`] : [];
    return new Command(TOOLS[program] ?? program, {
      ...options,
      args: [...preload, ...options.args.slice(preload.length && 1)],
    });
  });
  return held;
}

if (Deno.mainModule.endsWith("/isolated/main.ts")) swapIn();
