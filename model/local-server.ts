/**
 * Asks Ollama or llama-server what its model really gets. Without a word, Ollama drops the start of a request
 * that is too long and the pictures that a model cannot see, and llama-server drops the tools of a model whose
 * template has no place for them.
 */
import { z } from "zod";
import type { WireContext } from "./messages.ts";

export interface ServerFacts {
  contextTokens?: number;
  takesTools?: boolean;
  seesPictures?: boolean;
}

const TIMEOUT_MS = 5000;

const runningModels = z.object({
  models: z.array(
    z.object({
      name: z.string().optional(),
      model: z.string().optional(),
      context_length: z.int().optional(),
    }),
  ),
});
const modelDetails = z.object({ capabilities: z.array(z.string()) });
const serverProperties = z.object({
  default_generation_settings: z.object({ n_ctx: z.int() }).optional(),
  chat_template_caps: z.object({ supports_tools: z.boolean().optional() }).optional(),
  modalities: z.object({ vision: z.boolean() }).optional(),
});

/** Gives `undefined` if the server does not answer as expected, as an older version or a proxy may not. */
async function query<T>(
  { endpoint, fetch, signal }: Omit<WireContext, "onText">,
  path: string,
  shape: z.ZodType<T>,
  body?: object,
): Promise<T | undefined> {
  const url = new URL(endpoint.url);
  url.pathname = url.pathname.replace(/\/v1$/, "") + path;
  try {
    const request = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(url, {
      ...request,
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    return shape.parse(await response.json());
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}

/** Ollama knows a model's context only while the model is loaded, so this must follow a request. */
export async function factsOfLocalServer(context: Omit<WireContext, "onText">): Promise<ServerFacts> {
  const { localServer, model } = context.endpoint;
  if (localServer === "llama.cpp") {
    const properties = await query(context, "/props", serverProperties);
    return {
      contextTokens: properties?.default_generation_settings?.n_ctx || undefined,
      takesTools: properties?.chat_template_caps?.supports_tools,
      seesPictures: properties?.modalities?.vision,
    };
  }
  const fullName = (name = ""): string => name.toLowerCase().replace(/^[^:]*$/, "$&:latest");
  const running = (await query(context, "/api/ps", runningModels))?.models.find((loaded) =>
    fullName(loaded.name ?? loaded.model) === fullName(model)
  );
  const details = await query(context, "/api/show", modelDetails, { model });
  return {
    contextTokens: running?.context_length || undefined,
    seesPictures: details?.capabilities.includes("vision"),
  };
}
