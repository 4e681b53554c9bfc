/**
 * Builds `agent.d.ts` from the sources of the script API, and relies on the layout that `deno fmt` gives
 * them. The compiled program has no sources, so scripts/compile.ts replaces this module with its result.
 */
const AGENT_SOURCE = new URL("../../api/agent.ts", import.meta.url);
const COMMENT = /\/\*[^]*?\*\/|\/\/.*/g;
const DOC_COMMENT = String.raw`(?:^/\*\*(?:(?!\*/)[^])*\*/\n)?`;

function findDeclaration(source: string, name: string): string | undefined {
  const forms = [
    String.raw`interface ${name}\b[^]*?^\}`,
    String.raw`type ${name}\b[^]*?;$(?!\n[ }])`,
    String.raw`const ${name} = \[[^\]]*\] as const;`,
  ];
  return new RegExp(`${DOC_COMMENT}^(?:export )?(?:${forms.join("|")})`, "m").exec(source)?.[0]
    .replace(/^export /m, "")
    .replace(/^(const \w+) = (\[[^\]]*\]) as const;/m, "$1: readonly $2;");
}

/**
 * Adds to `collected` the declaration that `name` has in `file`, and the declarations of all types that it
 * mentions. A built-in name has no declaration and adds nothing.
 */
function collectDeclarations(name: string, file: URL, collected: Map<string, string>): void {
  if (collected.has(name)) return;
  const source = Deno.readTextFileSync(file).replaceAll("\r\n", "\n");
  const declaration = findDeclaration(source, name);
  if (declaration === undefined) {
    for (const [, names, from] of source.matchAll(/^(?:import|export type) ([^;]*?) from "(\.[^"]+)";/gm)) {
      if (names.includes("*") || names.split(/\W+/).includes(name)) {
        collectDeclarations(name, new URL(from, file), collected);
      }
    }
    return;
  }
  collected.set(name, declaration.replace(/\bapi\.(?=[A-Z])/g, ""));
  for (const used of new Set(declaration.replace(COMMENT, "").match(/\b[A-Z]\w+/g))) {
    collectDeclarations(used, file, collected);
  }
}

/** Returns the declarations of these types, each given with its file, and of all types that they mention. */
export function declarationsOf(types: Record<string, URL>): string[] {
  const collected = new Map<string, string>();
  for (const [name, file] of Object.entries(types)) collectDeclarations(name, file, collected);
  return [...collected.values()];
}

/** Returns the text of a self-contained file that declares the global `agent`. */
export function declarations(): string {
  return `// The script API of Deskhand. "agent init" writes this file anew.

declare const agent: Deskhand.Agent;

declare namespace Deskhand {
${declarationsOf({ Agent: AGENT_SOURCE }).join("\n\n").replace(/^(?=.)/gm, "  ")}
}
`;
}
