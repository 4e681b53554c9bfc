import process from "node:process";
import "ses";

const PR_SET_PDEATHSIG = 1;
const SIGKILL = 9n;
const PERMISSIONS = ["read", "write", "net", "env", "sys", "run", "ffi", "import"] as const;

/**
 * Has the kernel kill the guest with its host. A script in an endless loop would not notice the closed pipes.
 */
function dieWithHost(): void {
  const libc = Deno.dlopen("libc.so.6", { prctl: { parameters: ["i32", "u64"], result: "i32" } });
  libc.symbols.prctl(PR_SET_PDEATHSIG, SIGKILL);
  libc.close();
}

/**
 * Confines scripts in two ways: the process keeps no Deno permission, and `ses` hides the real global object.
 * `ses` is needed too, since `import()` in a compiled program reads files without any permission.
 */
export function confine(): void {
  if (Deno.build.os === "linux") dieWithHost();
  lockdown({
    // Stacks give a script's own lines. The script is alone in this process, so they tell no secret.
    errorTaming: "unsafe",
    stackFiltering: "verbose",
    localeTaming: "unsafe",
    // Many packages assign a `constructor` or a `toString` to objects of their own.
    overrideTaming: "severe",
    consoleTaming: "unsafe",
    domainTaming: "unsafe",
    errorTrapping: "none",
    unhandledRejectionTrapping: "none",
    reporting: "none",
  });
  Error.stackTraceLimit = 50;
  // A library that loads later would otherwise fail when it looks for its settings.
  process.env = { NO_COLOR: "1" };
  for (const name of PERMISSIONS) Deno.permissions.revokeSync({ name });
}
