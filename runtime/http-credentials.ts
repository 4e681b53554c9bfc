/** Masks what HTTP itself marks as a credential, whether or not the run knows the value as a secret. */
import { HIDDEN, mapTexts } from "./masks.ts";

export const CREDENTIAL_HEADER =
  /^((proxy-)?authorization|(set-)?cookie|.*(api-?key|token|secret|password))$/i;

const CREDENTIAL_NAME = String
  .raw`(?:[\w.-]{0,40}(?:password|passwd|secret|api[_-]?key|(?:access|refresh|auth|id|api|private)[_-]?token)|pass|pwd?|token)`;
/** Each pattern matches the text before a credential in its first group, and then the credential. */
const CREDENTIALS = [
  new RegExp(String.raw`((?:^|[?&])${CREDENTIAL_NAME}=)[^&#\s"]+`, "gi"),
  new RegExp(String.raw`("${CREDENTIAL_NAME}"\s{0,9}:\s{0,9}")(?:[^"\\]|\\.)+`, "gi"),
  new RegExp(String.raw`(; name="${CREDENTIAL_NAME}"\r\n\r\n)[^\r]+`, "gi"),
  /(https?:\/\/[^/\s:@]{0,200}:)[^/\s@]{1,200}(?=@)/gi,
];

function maskHeader([name, value]: [string, string]): [string, string] {
  if (!CREDENTIAL_HEADER.test(name)) return [name, value];
  const [scheme = ""] = /^(Bearer|Basic|Token) /i.exec(value) ?? [];
  return [name, scheme + HIDDEN];
}

/** Masks the credentials in the headers, the address and the body of a request, a response or an error. */
export function withoutHttpCredentials<T>(data: T): T {
  const masked = mapTexts(
    data,
    (text) => CREDENTIALS.reduce((result, pattern) => result.replace(pattern, `$1${HIDDEN}`), text),
  );
  const { headers } = Object(masked);
  if (headers === null || typeof headers !== "object") return masked;
  // A response has a list of pairs, and a request an object.
  if (Array.isArray(headers)) {
    return {
      ...masked,
      headers: headers.map((pair) => Array.isArray(pair) ? maskHeader(pair as [string, string]) : pair),
    };
  }
  return { ...masked, headers: Object.fromEntries(Object.entries<string>(headers).map(maskHeader)) };
}
