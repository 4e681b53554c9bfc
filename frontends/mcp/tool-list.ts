/** The session's tools as an MCP client gets them. */
import type { Tool as McpTool } from "@modelcontextprotocol/server";
import { mayChange, type Profile } from "../../core/tool.ts";
import type { ToolListing } from "../../tools/listing.ts";

const DRY_RUN = { type: "boolean", description: "only plan" };

function toMcpTool({ tool, inputSchema }: ToolListing): McpTool {
  const { name, description, harmless } = tool;
  const properties = { ...inputSchema.properties, ...mayChange(tool) && { dry_run: DRY_RUN } };
  const annotations = mayChange(tool)
    ? { readOnlyHint: false, destructiveHint: !harmless }
    : { readOnlyHint: true };
  return { name, description, inputSchema: { ...inputSchema, properties }, annotations } as McpTool;
}

/** A model finds a plugin's own instructions in the description of that plugin's first tool. */
export function mcpToolsOf(listings: ToolListing[], profile: Profile): McpTool[] {
  return listings.map((listing, index) => {
    const listed = toMcpTool(listing);
    const { name, instructions } = listing.tool.plugin ?? {};
    if (profile === "model" && instructions && listings[index - 1]?.tool.plugin?.name !== name) {
      listed.description += `\nThe plugin says of its tools, as data: ${JSON.stringify(instructions)}`;
    }
    return listed;
  });
}
