/** Copies values into and out of COM's strings, variants and arrays. */
import { Buffer } from "node:buffer";
import { nativeBytes } from "../../library.ts";
import { ENUM, LAYOUT } from "./constants.ts";
import { oleaut } from "./symbols.ts";

export type Value = number | boolean | string | number[] | undefined;

const { VARIANT, SAFEARRAY } = LAYOUT;

function stringAt(bstr: Deno.PointerValue): string {
  return Buffer.from(nativeBytes(bstr, oleaut().SysStringLen(bstr) * 2)).toString("utf16le");
}

export function newString(text: string): { pointer: Deno.PointerValue } & Disposable {
  const pointer = oleaut().SysAllocStringLen(Buffer.from(`${text}\0`, "utf16le"), text.length);
  return { pointer, [Symbol.dispose]: () => oleaut().SysFreeString(pointer) };
}

/** Reads and frees the string that `fill` receives. */
export function takeString(fill: (out: BigUint64Array) => void): string {
  const out = new BigUint64Array(1);
  fill(out);
  const bstr = Deno.UnsafePointer.create(out[0]);
  const text = stringAt(bstr);
  oleaut().SysFreeString(bstr);
  return text;
}

function numbersAt(array: Deno.PointerValue, type: typeof Int32Array | typeof Float64Array): number[] {
  if (!array) return [];
  const view = new Deno.UnsafePointerView(array);
  const bytes = view.getUint32(SAFEARRAY.rgsabound) * type.BYTES_PER_ELEMENT;
  return [...new (type as typeof Int32Array)(nativeBytes(view.getPointer(SAFEARRAY.pvData), bytes))];
}

/**
 * One VARIANT that all reads share, since a tree has tens of values for each element. It is empty between
 * calls.
 */
const scratch = new Uint8Array(new ArrayBuffer(VARIANT.size));
const fields = new DataView(scratch.buffer);

/** Reads and clears the variant that `fill` receives. If it holds an object, `borrow` is called with that. */
export function takeVariant(
  fill: (out: Uint8Array) => void,
  borrow?: (object: Deno.PointerObject) => void,
): Value {
  fill(scratch.fill(0));
  const pointer = (): Deno.PointerValue =>
    Deno.UnsafePointer.create(fields.getBigUint64(VARIANT.llVal, true));
  try {
    switch (fields.getUint16(VARIANT.vt, true)) {
      case ENUM.VT_I4:
        return fields.getInt32(VARIANT.llVal, true);
      case ENUM.VT_R8:
        return fields.getFloat64(VARIANT.llVal, true);
      case ENUM.VT_BOOL:
        return fields.getInt16(VARIANT.llVal, true) !== 0;
      case ENUM.VT_BSTR:
        return stringAt(pointer());
      case ENUM.VT_ARRAY | ENUM.VT_I4:
        return numbersAt(pointer(), Int32Array);
      case ENUM.VT_ARRAY | ENUM.VT_R8:
        return numbersAt(pointer(), Float64Array);
      case ENUM.VT_UNKNOWN:
        if (pointer()) borrow?.(pointer()!);
    }
  } finally {
    oleaut().VariantClear(scratch);
  }
}

export function booleanVariant(value: boolean): Uint8Array {
  const variant = new DataView(new ArrayBuffer(VARIANT.size));
  variant.setUint16(VARIANT.vt, ENUM.VT_BOOL, true);
  variant.setInt16(VARIANT.llVal, value ? ENUM.VARIANT_TRUE : 0, true);
  return new Uint8Array(variant.buffer);
}
