/**
 * Gathers `agent.d.ts` from the sources of the script API. It relies on the layout that `deno fmt`
 * gives them. The compiled program has no sources, so its build puts the result in place of this file.
 */
const AGENT_SOURCE = new URL("../../api/agent.ts", import.meta.url);
const COMMENT = /\/\*[^]*?\*\/|\/\/.*/g;
const DOC = String.raw`(?:^/\*\*(?:(?!\*/)[^])*\*/\n)?`;

function declarationIn(source: string, name: string): string | undefined {
  const forms = [
    String.raw`interface ${name}\b[^]*?^\}`,
    String.raw`type ${name}\b[^]*?;$(?!\n[ }])`,
    String.raw`const ${name} = \[[^\]]*\] as const;`,
  ];
  return new RegExp(`${DOC}^(?:export )?(?:${forms.join("|")})`, "m").exec(source)?.[0]
    .replace(/^export /m, "")
    .replace(/^(const \w+) = (\[[^\]]*\]) as const;/m, "$1: readonly $2;");
}

/** Adds the declaration that `name` has in a file, and all those that it mentions. Built-in names have none. */
function gather(name: string, file: URL, found: Map<string, string>): void {
  if (found.has(name)) return;
  const source = Deno.readTextFileSync(file).replaceAll("\r\n", "\n");
  const declaration = declarationIn(source, name);
  if (declaration === undefined) {
    for (const [, names, from] of source.matchAll(/^(?:import|export type) ([^;]*?) from "(\.[^"]+)";/gm)) {
      if (names.includes("*") || names.split(/\W+/).includes(name)) gather(name, new URL(from, file), found);
    }
    return;
  }
  found.set(name, declaration.replace(/\bapi\.(?=[A-Z])/g, ""));
  for (const used of new Set(declaration.replace(COMMENT, "").match(/\b[A-Z]\w+/g))) {
    gather(used, file, found);
  }
}

/** The text of a file that declares the global `agent` and needs no other. */
export function declarations(): string {
  const found = new Map<string, string>();
  gather("Agent", AGENT_SOURCE, found);
  return `// The script API of Deskhand. "agent init" writes this file anew.

declare const agent: Deskhand.Agent;

declare namespace Deskhand {
${[...found.values()].join("\n\n").replace(/^(?=.)/gm, "  ")}
}
`;
}
