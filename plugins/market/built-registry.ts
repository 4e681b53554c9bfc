// The build puts the builder's npm registry in place of this file. From source, Deno knows its own.
export const BUILT_REGISTRY: string | undefined = undefined;
