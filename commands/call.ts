import { AgentError, messageOf } from "../base/errors.ts";
import type { Invocation } from "./command.ts";
import { print, printJson } from "./output.ts";

function parseJson(text: string): object {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new AgentError(
      `Cannot read the arguments: ${messageOf(error)}. Give one JSON object, such as '{"path": "a.txt"}'.`,
      "usage",
    );
  }
}

export default async function call({ args: [tool, json = "{}"], flags, session }: Invocation): Promise<void> {
  const result = await session.call<unknown>(tool, parseJson(json));
  if (typeof result === "string" && !flags.json) print(result.replace(/\r?\n$/, ""));
  else if (result !== undefined || flags.json) printJson(result);
}
