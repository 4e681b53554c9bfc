import { AgentError } from "../core/errors.ts";

/** Opens a system library on first use and keeps it for the life of the process. */
export function library<const S extends Deno.ForeignLibraryInterface>(
  file: string,
  symbols: S,
  mend: string,
): () => Deno.DynamicLibrary<S>["symbols"] {
  let opened: Deno.DynamicLibrary<S>["symbols"] | undefined;
  return () => {
    try {
      return opened ??= Deno.dlopen(file, symbols).symbols;
    } catch (error) {
      if (error instanceof Deno.errors.NotCapable) throw error;
      throw new AgentError({ goal: `load ${file}`, found: (error as Error).message, hint: mend });
    }
  };
}

const encoder = new TextEncoder();

export function cString(text: string): Uint8Array<ArrayBuffer> {
  return encoder.encode(`${text}\0`);
}

export function readCString(pointer: Deno.PointerValue): string {
  return pointer ? Deno.UnsafePointerView.getCString(pointer) : "";
}

/** A view of native memory, valid until its owner frees it. */
export function nativeBytes(pointer: Deno.PointerValue, length: number): ArrayBuffer {
  return pointer && length ? Deno.UnsafePointerView.getArrayBuffer(pointer, length) : new ArrayBuffer(0);
}
