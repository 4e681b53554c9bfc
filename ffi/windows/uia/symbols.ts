/** The system functions that UI Automation needs beside its own interfaces. */
import { library } from "../../library.ts";

const LOAD_HINT = "It is part of Windows 10 and later.";

export const ole = library("ole32.dll", {
  CoInitializeEx: { parameters: ["pointer", "u32"], result: "u32" },
  CoCreateInstance: { parameters: ["buffer", "pointer", "u32", "buffer", "buffer"], result: "u32" },
  CoTaskMemFree: { parameters: ["pointer"], result: "void" },
}, LOAD_HINT);

export const oleaut = library("oleaut32.dll", {
  SysAllocStringLen: { parameters: ["buffer", "u32"], result: "pointer" },
  SysStringLen: { parameters: ["pointer"], result: "u32" },
  SysFreeString: { parameters: ["pointer"], result: "void" },
  VariantClear: { parameters: ["buffer"], result: "u32" },
}, LOAD_HINT);
