/**
 * Replays the calls with which a model did a task through the MCP server, and measures what they cost. A sequence
 * in `calls/NAME.json` names each ref by the start of its line, which an earlier result must have shown.
 */
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { quote } from "../../core/text.ts";
import type { Workspace } from "./task.ts";

/** `fails` marks a call that was a mistake, and that got an error. */
export type RecordedCall = [tool: string, args: Record<string, unknown>, outcome?: "fails"];

export interface CallCost {
  calls: number;
  /** Of the text of the results. */
  bytes: number;
  pictures: number;
  failedCalls: number;
  /** The time that the failed calls took. */
  missSeconds: number;
}

export interface Answer {
  text: string;
  isError: boolean;
  /** In base64. */
  pictures: string[];
}

export interface Server extends AsyncDisposable {
  call(tool: string, args: Record<string, unknown>): Promise<Answer>;
}

const CALL_TIMEOUT_MS = 120_000;

export async function startServer(workspace: Workspace, [command, ...args]: string[]): Promise<Server> {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode: "legacy" } });
  const { home: cwd, env } = workspace;
  await client.connect(
    new StdioClientTransport({
      command,
      args: [...args, "serve", "--profile=model"],
      cwd,
      env,
      stderr: "ignore",
    }),
  );
  return {
    async call(name, args) {
      const { content, isError = false } = await client.callTool({ name, arguments: args }, {
        timeout: CALL_TIMEOUT_MS,
      });
      return {
        isError,
        text: content.flatMap((part) => part.type === "text" ? part.text : []).join("\n"),
        pictures: content.flatMap((part) => part.type === "image" ? part.data : []),
      };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

/** Each element that a text shows with a ref, by its role and name. */
export function elementsIn(text: string): { element: string; ref: string }[] {
  const lines = text.matchAll(
    /([a-z]+(?: "(?:[^"\\]|\\.)*"| \d+)?)(?: \(rows [^)]*\))?(?: \[(?!ref=)[^\]]*\])* \[ref=(e\d+)\]/g,
  );
  return [...lines].map(([, element, ref]) => ({ element, ref }));
}

/** Finds the ref in the newest result that has such an element. `button "OK" #2` is the second one there. */
function findRef(wanted: string, results: string[]): string {
  const [, element, number = "1"] = /^(.*?)(?: #(\d+))?$/s.exec(wanted)!;
  for (const text of results.toReversed()) {
    const match = elementsIn(text).filter((shown) => shown.element === element)[Number(number) - 1];
    if (match) return match.ref;
  }
  throw new Error(`No result has shown ${quote(wanted)}.`);
}

/** Throws if a call fails that did not fail when it was recorded. */
export async function replay(
  server: Server,
  calls: RecordedCall[],
  home: string,
  cost: CallCost,
): Promise<void> {
  const results: string[] = [];
  for (const [tool, recorded, outcome] of calls) {
    const args = JSON.parse(JSON.stringify(recorded), (key, value) => {
      if (typeof value !== "string") return value;
      return key === "ref" ? findRef(value, results) : value.replace(/^~(?=\/)/, () => home);
    });
    const started = performance.now();
    const { text, isError, pictures } = await server.call(tool, args);
    results.push(text);
    cost.calls++;
    cost.bytes += new TextEncoder().encode(text).length;
    cost.pictures += pictures.length;
    if (!isError) continue;
    cost.failedCalls++;
    cost.missSeconds += (performance.now() - started) / 1000;
    if (outcome !== "fails") throw new Error(`Call ${cost.calls} failed: ${text}`);
  }
}
