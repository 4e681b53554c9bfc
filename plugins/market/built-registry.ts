// The build replaces this file with one that names the builder's npm registry. When we run from source, Deno
// knows its own default.
export const BUILT_REGISTRY: string | undefined = undefined;
