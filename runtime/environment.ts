/** Names such as OPENAI_API_KEY, GITHUB_TOKEN, AWS_ACCESS_KEY_ID and PGPASSWORD. */
const CREDENTIAL =
  /(^|_)(KEY|PASS|PAT|AUTH)$|(API|ACCESS|SECRET|PRIVATE)_?KEY|(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(_\d+)?$/;
/** Lets a new window take the focus. */
const DESKTOP_NEEDS = ["XDG_ACTIVATION_TOKEN"];

/** The variables that a started program may inherit. Names are compared without case. */
export function withoutCredentials(env: Record<string, string>, hidden: string[]): Record<string, string> {
  const names = new Set(hidden.map((name) => name.toUpperCase()));
  const inherited = (name: string): boolean =>
    !names.has(name) && (DESKTOP_NEEDS.includes(name) || !CREDENTIAL.test(name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => inherited(name.toUpperCase())));
}

export function isWebAddress(text: string): boolean {
  return /^https?:$/.test(URL.parse(text)?.protocol ?? "");
}

export function holdsNoKey(address: string): boolean {
  const url = URL.parse(address);
  return !url?.username && !url?.password &&
    ![...url?.searchParams.keys() ?? []].some((key) => /key$|token/i.test(key));
}

/** As opposed to a key that was pasted in its place. */
export function isVariableName(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text) && !(text.length >= 24 && /[a-z]/.test(text) && /\d/.test(text));
}
