// Deno loads this before the command line. If the Node process in front of `agent` is killed, `agent` must not go
// on clicking. On Windows, Node itself has the system end its children.
const CHECK_INTERVAL_MS = 100;

const parent = Deno.ppid;
const timer = setInterval(() => {
  if (Deno.ppid === parent) return;
  clearInterval(timer);
  Deno.kill(Deno.pid, "SIGTERM");
}, CHECK_INTERVAL_MS);
Deno.unrefTimer(timer);
