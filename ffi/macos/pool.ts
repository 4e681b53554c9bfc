/** Owns Core Foundation objects, and turns them into plain values and back. */
import { AgentError } from "../../core/errors.ts";
import { AX_VALUE, cf, FLOAT64, HANDLED_SOURCE, services } from "./symbols.ts";

export type Ref = Deno.PointerObject;

/** An element is valid as long as the pool that owns its container. A point, a size or a range is a pair of numbers. */
export type Value = string | number | boolean | { element: Ref } | Value[] | undefined;

/** The mode of the run loop that holds only our sources. */
const MODE = "Deskhand";
const MAX_DELIVERED = 1000;

export function utf16(text: string): Uint16Array<ArrayBuffer> {
  return Uint16Array.from({ length: text.length }, (_, index) => text.charCodeAt(index));
}

const decoder = new TextDecoder("utf-16le", { ignoreBOM: true });

export function fromUtf16(units: Uint16Array): string {
  return decoder.decode(units);
}

/** The fields of a struct of doubles that was returned by value. */
export function doubles(struct: Uint8Array): number[] {
  return [...new Float64Array(struct.slice().buffer)];
}

export function itemsOf(array: Deno.PointerValue): Deno.PointerValue[] {
  const length = array ? Number(cf().CFArrayGetCount(array)) : 0;
  return Array.from({ length }, (_, index) => cf().CFArrayGetValueAtIndex(array, BigInt(index)));
}

/** Returns `undefined` for a type that we do not use, such as the null or the error in a slot of a reply. */
export function decode(object: Deno.PointerValue): Value {
  if (!object) return undefined;
  const [core, ax] = [cf(), services()];
  switch (core.CFGetTypeID(object)) {
    case core.CFStringGetTypeID(): {
      const length = core.CFStringGetLength(object);
      const units = new Uint16Array(Number(length));
      if (length) core.CFStringGetCharacters(object, BigInt64Array.of(0n, length), units);
      return fromUtf16(units);
    }
    case core.CFBooleanGetTypeID():
      return core.CFBooleanGetValue(object) !== 0;
    case core.CFNumberGetTypeID(): {
      const number = new Float64Array(1);
      core.CFNumberGetValue(object, FLOAT64, number);
      return number[0];
    }
    case core.CFArrayGetTypeID():
      return itemsOf(object).map(decode);
    case ax.AXUIElementGetTypeID():
      return { element: object };
    case ax.AXValueGetTypeID(): {
      const [type, pair] = [ax.AXValueGetType(object), new Float64Array(2)];
      const known = Object.values<number>(AX_VALUE).includes(type);
      if (!known || !ax.AXValueGetValue(object, type, pair)) return undefined;
      return type === AX_VALUE.range ? [...new BigInt64Array(pair.buffer)].map(Number) : [...pair];
    }
  }
}

export function asText(value: Value): string {
  return typeof value === "string" ? value : "";
}

export function asElement(value: Value): Ref | undefined {
  return typeof value === "object" && "element" in value ? value.element : undefined;
}

export function asElements(value: Value): Ref[] {
  return Array.isArray(value) ? value.flatMap((item) => asElement(item) ?? []) : [];
}

/** Returns the object that a framework's variable holds. */
export function constant(variable: Deno.PointerValue): Ref {
  return new Deno.UnsafePointerView(variable!).getPointer()!;
}

export function boolean(value: boolean): Ref {
  return constant(cf()[value ? "kCFBooleanTrue" : "kCFBooleanFalse"]);
}

/**
 * Owns and releases the results of Create and Copy functions. The result of a Get function must not be put
 * in.
 */
export class Pool implements Disposable {
  readonly #undo = new DisposableStack();
  readonly #strings = new Map<string, Ref>();

  own(object: Deno.PointerValue): Deno.PointerValue {
    return object && this.#undo.adopt(object, cf().CFRelease);
  }

  /** Owns the result of a Create function, and throws if that is null. */
  ownCreated(object: Deno.PointerValue): Ref {
    if (object) return this.own(object)!;
    throw new AgentError({
      goal: "reach the window server",
      found: "it gave nothing",
      hint: "Run Deskhand in a logged-in desktop.",
    });
  }

  /** Owns what `copy` puts into its out parameter. */
  ownCopied(copy: (out: BigUint64Array<ArrayBuffer>) => unknown): Deno.PointerValue {
    const out = new BigUint64Array(1);
    copy(out);
    return this.own(Deno.UnsafePointer.create(out[0]));
  }

  /** Runs `undo` at disposal, before the objects that the pool already owns are released. */
  defer(undo: () => void): void {
    this.#undo.defer(undo);
  }

  string(text: string): Ref {
    if (!this.#strings.has(text)) {
      this.#strings.set(
        text,
        this.ownCreated(cf().CFStringCreateWithCharacters(null, utf16(text), BigInt(text.length))),
      );
    }
    return this.#strings.get(text)!;
  }

  strings(texts: readonly string[]): Ref {
    const items = BigUint64Array.from(texts, (text) => Deno.UnsafePointer.value(this.string(text)));
    return this.ownCreated(cf().CFArrayCreate(null, items, BigInt(items.length), cf().kCFTypeArrayCallBacks));
  }

  number(value: number): Ref {
    return this.ownCreated(cf().CFNumberCreate(null, FLOAT64, Float64Array.of(value)));
  }

  pair(type: "point" | "size", first: number, second: number): Ref {
    return this.ownCreated(services().AXValueCreate(AX_VALUE[type], Float64Array.of(first, second)));
  }

  range(start: number, length: number): Ref {
    return this.ownCreated(
      services().AXValueCreate(AX_VALUE.range, BigInt64Array.from([start, length], BigInt)),
    );
  }

  /** Makes a dictionary with one entry. */
  dictionary(key: string, value: Ref): Ref {
    const [keys, values] = [this.string(key), value].map((ref) =>
      BigUint64Array.of(Deno.UnsafePointer.value(ref))
    );
    const { CFDictionaryCreate, kCFTypeDictionaryKeyCallBacks, kCFTypeDictionaryValueCallBacks } = cf();
    return this.ownCreated(
      CFDictionaryCreate(
        null,
        keys,
        values,
        1n,
        kCFTypeDictionaryKeyCallBacks,
        kCFTypeDictionaryValueCallBacks,
      ),
    );
  }

  entry(dictionary: Deno.PointerValue, key: string): Deno.PointerValue {
    return dictionary && cf().CFDictionaryGetValue(dictionary, this.string(key));
  }

  /** Lets `deliver` run the source's callback, for the life of the pool. */
  schedule(source: Deno.PointerValue): void {
    const [loop, mode] = [cf().CFRunLoopGetCurrent(), this.string(MODE)];
    cf().CFRunLoopAddSource(loop, source, mode);
    this.defer(() => cf().CFRunLoopRemoveSource(loop, source, mode));
  }

  /**
   * Runs the callbacks of pending events without waiting, and leaves the rest of a flood for the next call.
   */
  deliver(): void {
    for (let left = MAX_DELIVERED; left > 0; left--) {
      if (cf().CFRunLoopRunInMode(this.string(MODE), 0, 1) !== HANDLED_SOURCE) return;
    }
  }

  [Symbol.dispose](): void {
    this.#undo.dispose();
  }
}
