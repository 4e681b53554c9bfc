/**
 * Leaves an empty `DENO_CERT` out of the variables that a child process inherits. We treat an empty variable
 * as unset, but Deno takes it for a file name and fails every request with "Failed opening CA file".
 */
export function withoutEmptyDenoCert(env: Record<string, string>): Record<string, string> {
  const { DENO_CERT, ...others } = env;
  return DENO_CERT === "" ? others : env;
}
