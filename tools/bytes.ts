import { z } from "zod";

/** Bytes as a script passes them, or as base64 where only JSON can be written. */
export const bytes = z.union([
  z.instanceof<new () => Uint8Array>(Uint8Array),
  z.base64().transform((text) => Uint8Array.fromBase64(text)),
], { error: "expected a Uint8Array or base64 text" });
