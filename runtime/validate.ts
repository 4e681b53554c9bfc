/** Checks the name and the arguments of a call. */
import type { z } from "zod";
import { AgentError } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import { isCalled, type ToolDeclaration } from "../core/tool.ts";

/** The tool with exactly this name wins over a plugin's tool whose own spelling is the same. */
export function findTool<Tool extends ToolDeclaration>(tools: Tool[], name: string): Tool {
  const tool = tools.find((tool) => tool.name === name) ?? tools.find((tool) => isCalled(tool, name));
  if (tool) return tool;
  const [near] = nearest(name, tools.map((tool) => tool.name));
  throw new AgentError({
    goal: `call ${quote(name)}`,
    found: "there is no such tool",
    hint: `${near ? `The nearest is ${near}; ` : ""}"agent tools" lists them.`,
    code: "usage",
  });
}

function describeIssue(issue: z.core.$ZodIssue, tool: ToolDeclaration): string {
  const path = issue.path.join(".");
  if (issue.code === "unrecognized_keys" && !path) {
    const known = Object.keys((tool.input as z.ZodObject).shape);
    return issue.keys.map((key) => {
      const [near] = nearest(key, known);
      return `there is no argument ${quote(key)}${near ? ` (the nearest is ${quote(near)})` : ""}`;
    }).join("; ");
  }
  if (issue.code === "invalid_type" && path && issue.input === undefined) {
    return `${quote(path)} is missing (expected ${issue.expected})`;
  }
  const message = issue.message.replace(/^Invalid input: /, "").replace(/\.$/, "");
  return path ? `${quote(path)}: ${message}` : message;
}

export function parseArguments(tool: ToolDeclaration, args: unknown): unknown {
  const parsed = tool.input.safeParse(args, { reportInput: true });
  if (parsed.success) return parsed.data;
  const found = parsed.error.issues.slice(0, 5).map((issue) => describeIssue(issue, tool)).join("; ");
  throw new AgentError({ goal: `call ${tool.name}`, found, code: "usage" });
}
