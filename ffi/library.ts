/** Loads system libraries, and converts strings and memory between JavaScript and C. */
import { AgentError } from "../core/errors.ts";

/**
 * Returns a function that opens a system library on first use and keeps it for the life of the process.
 * `hint` tells the user what to do if the library does not load.
 */
export function library<const S extends Deno.ForeignLibraryInterface>(
  file: string,
  symbols: S,
  hint: string,
): () => Deno.DynamicLibrary<S>["symbols"] {
  let opened: Deno.DynamicLibrary<S>["symbols"] | undefined;
  return () => {
    if (opened) return opened;
    try {
      opened = Deno.dlopen(file, symbols).symbols;
      return opened;
    } catch (error) {
      if (error instanceof Deno.errors.NotCapable) throw error;
      throw new AgentError({ goal: `load ${file}`, found: (error as Error).message, hint });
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
