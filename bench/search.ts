// Times a search of 100,000 small files beside `grep -r`. AGENT_BIN names the compiled file.
// See docs/contributing/benchmarks.md.
// deno-lint-ignore-file no-console
import { join, resolve } from "node:path";

const FOLDERS = 1000;
const FILES_PER_FOLDER = 100;
const RUNS = 5;

const agent = resolve(Deno.env.get("AGENT_BIN") ?? "dist/agent");
const root = Deno.makeTempDirSync({ prefix: "agent-search-" });
const search = (args: object): string[] => [
  ...[agent, "--allow-read=.", "call", "fs_search"],
  JSON.stringify({ path: "tree", ...args }),
];
const COMMANDS = {
  "grep -r": ["grep", "-r", "needle", "tree"],
  "a text": search({ pattern: "needle" }),
  "a regular expression": search({ pattern: "ne+dle$", regex: true }),
};

function secondsOf([program, ...args]: string[]): number {
  const started = performance.now();
  const { stdout } = new Deno.Command(program, { args, cwd: root, env: { AGENT_HOME: join(root, "home") } })
    .outputSync();
  const found = new TextDecoder().decode(stdout).match(/0\.txt/g)?.length;
  if (found !== FOLDERS / 100) throw new Error(`${program} found ${found} files`);
  return (performance.now() - started) / 1000;
}

try {
  for (let folder = 0; folder < FOLDERS; folder++) {
    Deno.mkdirSync(join(root, "tree", String(folder)), { recursive: true });
    for (let file = 0; file < FILES_PER_FOLDER; file++) {
      const text = "an ordinary line of text\n".repeat(20) +
        (file === 0 && folder % 100 === 0 ? "needle\n" : "");
      Deno.writeTextFileSync(join(root, "tree", String(folder), `${file}.txt`), text);
    }
  }
  // The commands take turns, so that each meets the same state of the machine.
  const rounds = Array.from({ length: RUNS }, () => Object.values(COMMANDS).map(secondsOf));
  for (const [index, name] of Object.keys(COMMANDS).entries()) {
    const median = rounds.map((round) => round[index]).sort((a, b) => a - b)[RUNS >> 1];
    console.log(`${name}: ${median.toFixed(2)} s`);
  }
} finally {
  Deno.removeSync(root, { recursive: true });
}
