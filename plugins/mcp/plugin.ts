/** Wraps an MCP server as a plugin. The server is started on first use, and again after a crash. */
import { z } from "zod";
import { sleep, unlessAborted } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import { typosquatWarning } from "../../runtime/config/typosquats.ts";
import { withoutCredentials } from "../../runtime/environment.ts";
import { flagFor } from "../../runtime/permissions.ts";
import { Secrets } from "../../runtime/secrets.ts";
import type { Tool } from "../../tools/tool.ts";
import { withoutEmptyDenoCert } from "../deno-environment.ts";
import { type PluginToolOptions, toolOfPlugin } from "../plugin-tool.ts";
import type { McpSource, Plugin, PluginOptions, ToolDefinition } from "../plugin.ts";
import { Connection } from "./client.ts";
import { expandVariables } from "./expand.ts";
import { storedSignIn } from "./sign-in.ts";

const DEFAULT_TIMEOUT_MS = 60_000;
/** The wait before a start, by how many starts there have been since a call last succeeded. */
const BACK_OFF_MS = [0, 100, 400, 1600, 5000];

export interface McpOptions extends Pick<PluginOptions, "yes" | "confirm" | "deny" | "protect"> {
  /** Milliseconds that a request may go without an answer or progress. */
  timeout?: number;
  /**
   * Returns the variables that a started server inherits. The default is our environment without its
   * credentials.
   */
  childEnv?(): Promise<Record<string, string>>;
  /** Receives the values that are filled into the server's settings. */
  secrets?: Secrets;
  onNotice?(line: string): void;
}

export interface McpPlugin extends Plugin {
  /** The running server, whose tools have been approved. */
  connection(signal: AbortSignal): Promise<Connection>;
}

interface RunningServer {
  connection: Connection;
  definitions: ToolDefinition[];
  toolsVersion: number;
}

async function connect(
  server: McpServer,
  { isConfined, ...options }: McpOptions & { isConfined?: boolean },
  signal: AbortSignal,
): Promise<Connection> {
  const { timeout = DEFAULT_TIMEOUT_MS, secrets = new Secrets(), onNotice = () => {} } = options;
  const expandedServer = expandVariables(server, secrets);
  const warning = typosquatWarning(expandedServer);
  if (warning) throw new AgentError(warning, "denied");
  let env: Record<string, string> = {};
  if (server.type === "stdio") {
    const { env: denied = [] } = options.deny ?? {};
    // A server that is not confined needs PATH and HOME, and could read the variables elsewhere anyway.
    const hidden = denied === true ? [] : denied;
    env = withoutCredentials(await options.childEnv?.() ?? Deno.env.toObject(), hidden);
    if (denied === true && isConfined) env = {};
  }
  const authProvider = expandedServer.type === "stdio"
    ? undefined
    : storedSignIn(expandedServer.url, secrets);
  const connection = new Connection(expandedServer, {
    timeout,
    env: withoutEmptyDenoCert(env),
    authProvider,
    onNotice,
  });
  try {
    await connection.open(signal);
  } catch (error) {
    throw secrets.redactError(error);
  }
  return connection;
}

function toolOf(
  plugin: string,
  { name, description = "", inputSchema, annotations }: ToolDefinition,
  options: Pick<PluginToolOptions, "run" | "checkChange" | "instructions">,
): Tool {
  const hints: { readOnlyHint?: boolean; destructiveHint?: boolean } = annotations ?? {};
  return toolOfPlugin({
    plugin,
    name,
    description,
    // The server checks the arguments: only it knows which dialect its schema is in.
    input: z.looseObject({}),
    inputSchema,
    readOnly: hints.readOnlyHint,
    destructive: hints.destructiveHint,
    mayBeDestructive: hints.readOnlyHint === false && hints.destructiveHint === undefined,
    maxShownArguments: 300,
    label: `${quote(name)} of the plugin ${quote(plugin)}`,
    ...options,
  });
}

function warningOfUnboundDenials({ name, server }: McpSource, { deny = {} }: McpOptions): string | undefined {
  const kinds = server.type === "stdio" ? ["read", "write", "net", "run"] as const : ["net"] as const;
  const flags = kinds.filter((kind) => deny[kind]).map((kind) => flagFor("deny", kind));
  if (!flags.length) return undefined;
  return `Warning: the plugin ${quote(name)} is not confined, so ${flags.join(", ")} cannot bind it. ` +
    `To keep it out, add ${flagFor("deny", "plugin", name)}`;
}

export function openMcpPlugin(source: McpSource, options: McpOptions = {}): McpPlugin {
  const closer = new AbortController();
  const name = quote(source.name);
  let current: RunningServer | undefined;
  let starting: Promise<RunningServer> | undefined;
  let starts = 0;
  const confined = source.confine?.({ deny: options.deny, protect: options.protect });
  const warning = (!confined || confined.canEscape) && warningOfUnboundDenials(source, options);
  if (warning) options.onNotice?.(warning);

  const confirm = async (question: string): Promise<boolean> =>
    Boolean(options.yes || await options.confirm?.(question, closer.signal));

  async function start(): Promise<Connection> {
    await current?.connection.close();
    const wait = BACK_OFF_MS[Math.min(starts, BACK_OFF_MS.length - 1)];
    starts++;
    if (current) options.onNotice?.(`Starting the plugin ${name} again${wait ? ` in ${wait} ms` : ""}.`);
    else if (source.server.ignored) {
      options.onNotice?.(`These settings of ${name} have no effect: ${source.server.ignored.join(", ")}.`);
    }
    await sleep(wait, closer.signal);
    return await connect(
      confined?.server ?? source.server,
      { ...options, isConfined: Boolean(confined) },
      closer.signal,
    );
  }

  /**
   * Starts the server if needed and lists its tools. Tools that change while it runs need approval as at a
   * start.
   */
  async function refresh(): Promise<RunningServer> {
    const connection = current?.connection.alive ? current.connection : await start();
    try {
      const { toolsVersion } = connection;
      const definitions = await connection.tools(closer.signal);
      await source.approve?.(definitions, confirm);
      current = { connection, definitions, toolsVersion };
      return current;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  async function ensureRunning(signal: AbortSignal): Promise<RunningServer> {
    closer.signal.throwIfAborted();
    if (current?.connection.alive && current.toolsVersion === current.connection.toolsVersion) return current;
    starting ??= refresh().finally(() => {
      starting = undefined;
    });
    return (await unlessAborted(signal, starting))!;
  }

  return {
    connection: async (signal) => (await ensureRunning(signal)).connection,
    async tools(signal): Promise<Tool[]> {
      const { definitions, connection: { instructions } } = await ensureRunning(signal);
      return definitions.map((definition) =>
        toolOf(source.name, definition, {
          instructions,
          checkChange: confined?.checkChange,
          async run(args, { deadline: { signal } }) {
            const result = await (await ensureRunning(signal)).connection.call(definition.name, args, signal);
            starts = 0;
            return result;
          },
        })
      );
    },
    async close(): Promise<void> {
      closer.abort(
        new AgentError({ goal: `use the plugin ${name}`, found: "it is closed", code: "stopped" }),
      );
      await starting?.catch(() => {});
      await current?.connection.close();
    },
  };
}

/** Starts a server only to list its tools, in the form that `approve` sees. */
export async function listServerTools(server: McpServer, signal: AbortSignal): Promise<ToolDefinition[]> {
  const connection = await connect(server, {}, signal);
  try {
    return await connection.tools(signal);
  } finally {
    await connection.close();
  }
}
