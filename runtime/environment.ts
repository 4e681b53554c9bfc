/** Keeps credentials out of the environment of started programs, and out of the config. */

/** Names such as OPENAI_API_KEY, GITHUB_TOKEN, AWS_ACCESS_KEY_ID and PGPASSWORD. */
const CREDENTIAL =
  /(^|_)(KEY|PASS|PAT|AUTH)$|(API|ACCESS|SECRET|PRIVATE)_?KEY|(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(_\d+)?$/;
/** Variables that only look like credentials. A new window needs the activation token to take the focus. */
const NOT_CREDENTIALS = ["XDG_ACTIVATION_TOKEN"];

export function isCredentialName(name: string): boolean {
  const upperCase = name.toUpperCase();
  return !NOT_CREDENTIALS.includes(upperCase) && CREDENTIAL.test(upperCase);
}

/** The variables that a started program may inherit. Names are compared without case. */
export function withoutCredentials(env: Record<string, string>, hidden: string[]): Record<string, string> {
  const names = new Set(hidden.map((name) => name.toUpperCase()));
  const isInherited = (name: string): boolean => !names.has(name) && !isCredentialName(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => isInherited(name.toUpperCase())));
}

export function isWebAddress(text: string): boolean {
  return /^https?:$/.test(URL.parse(text)?.protocol ?? "");
}

/** Whether an address is free of a user name, a password, and query parameters named like a key or token. */
export function holdsNoKey(address: string): boolean {
  const url = URL.parse(address);
  return !url?.username && !url?.password &&
    ![...url?.searchParams.keys() ?? []].some((key) => /key$|token/i.test(key));
}

/** Whether the text looks like the name of a variable, and not like a key that was pasted in its place. */
export function isVariableName(text: string): boolean {
  return /^[A-Za-z_]\w*$/.test(text) && !(text.length >= 24 && /[a-z]/.test(text) && /\d/.test(text));
}
