/** Fills `${VAR}`, `${env:VAR}` and `${VAR:-default}` into a server's settings. */
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import { isCredentialName } from "../../runtime/environment.ts";
import type { Secrets } from "../../runtime/secrets.ts";

const REFERENCE = /\$\{(?:(env|input):)?([A-Za-z_][\w-]*)(?::-([^}]*))?\}/g;
/** These variables are not masked as secrets, because that would garble every path in a result. */
const PUBLIC_VARIABLE =
  /^(HOME|USER(NAME|PROFILE)?|PATH|PWD|TMPDIR|TE?MP|(LOCAL)?APPDATA|DISPLAY|LANG|XDG_\w+_(HOME|DIR))$/;

/** Whether a variable holds a setting such as "admin", "localhost" or 5432, which turns up in ordinary text too. */
function isOrdinarySetting(name: string, value: string): boolean {
  const mayBePassword = isCredentialName(name) || /PASS|PW|PIN|SECRET|TOKEN|KEY|AUTH|CODE/i.test(name);
  const namesSetting = /(^|_)(USER(NAME)?|HOST(NAME)?|PORT|REGION|DB|DATABASE|SCHEMA)$/i.test(name);
  return !mayBePassword && (namesSetting ? /^[\w.-]{1,32}$/ : /^([a-z]{1,9}|\d{1,5})$/i).test(value);
}

/**
 * Returns the server with its variables filled in. Each value that is filled in is added to `secrets`, unless it
 * is an ordinary setting, and so is a literal value whose name looks like a credential's.
 */
export function expandVariables(server: McpServer, secrets: Secrets): McpServer {
  const refuse = (found: string, hint: string): never => {
    throw new AgentError({ goal: `start the plugin ${quote(server.name)}`, found, hint, code: "usage" });
  };
  const fill = (text: string): string =>
    text.replace(REFERENCE, (whole, kind: string | undefined, name: string, fallback?: string) => {
      if (kind === "input") {
        refuse(`nothing here asks for ${whole}`, "Write ${env:NAME}, and set that variable.");
      }
      const value = Deno.env.get(name);
      if (!value && fallback !== undefined) return fallback;
      if (value === undefined) {
        return refuse(`its settings use the variable ${name}, which is not set`, "Set it.");
      }
      if (value === "") return value;
      if (!PUBLIC_VARIABLE.test(name)) {
        if (!isOrdinarySetting(name, value)) secrets.add(value);
        secrets.variables.add(name);
      }
      return value;
    });
  const fillAll = (table: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(table).map(([name, text]) => {
        const value = fill(text);
        if (isCredentialName(name.replaceAll("-", "_")) || /authorization|cookie/i.test(name)) {
          secrets.add(value.replace(/^(Bearer|Basic) /i, ""));
        }
        return [name, value];
      }),
    );
  if (server.type === "stdio") {
    const { command, args, env, cwd } = server;
    return { ...server, command: fill(command), args: args.map(fill), env: fillAll(env), cwd: fill(cwd) };
  }
  const url = fill(server.url);
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? "")) {
    refuse(`its "url" is no http:// or https:// address`, "Check the variables in it.");
  }
  return { ...server, url, headers: fillAll(server.headers) };
}
