import assert from "node:assert/strict";
import { agentCommand } from "./cli.ts";
import { waitUntil } from "./processes.ts";

/** Runs `agent` in a real terminal in the folder, on a tmux server of its own. */
export function openTerminal(folder, words, command = agentCommand()) {
  const socket = folder.at(`socket-${crypto.randomUUID().slice(0, 8)}`);
  const tmux = (...rest) => {
    const env = { AGENT_HOME: folder.at("home"), NO_COLOR: "1" };
    const args = ["-S", socket, "-f", "/dev/null", ...rest];
    return new TextDecoder().decode(new Deno.Command("tmux", { args, env }).outputSync().stdout);
  };
  const shell = ["sh", "-c", 'trap : INT; "$@"; echo "status $?"; exec cat', "sh"];
  tmux(
    "new-session",
    "-d",
    "-x",
    "200",
    "-y",
    "100",
    "-c",
    folder.path,
    ...shell,
    ...command,
    ...words,
  );
  const screen = () => tmux("capture-pane", "-p", "-J").replace(/ +$/gm, "").trimEnd();
  return {
    screen,
    keys: (...keys) => tmux("send-keys", ...keys),
    enter: (line) => tmux("send-keys", line, "Enter"),
    sees: (pattern) =>
      waitUntil(`see ${pattern}`, () => pattern.test(screen())).catch(() => assert.match(screen(), pattern)),
    [Symbol.dispose]: () => tmux("kill-server"),
  };
}
