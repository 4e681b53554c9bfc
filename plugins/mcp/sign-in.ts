/** The OAuth sign-in to a remote server: where its tokens are stored, and how the SDK reaches them. */
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { AgentError, reasonOf } from "../../core/errors.ts";
import { credentialsFolder } from "../../core/folders.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { writePrivateFile } from "../../runtime/private-file.ts";
import type { Secrets } from "../../runtime/secrets.ts";

export interface SignIn {
  version: 1;
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
}

export interface SignInStore {
  read(): SignIn;
  change(changes: Partial<SignIn>): void;
}

/** A sign-in belongs to the server's address, so that a plugin of the same name elsewhere never gets its tokens. */
function fileOf(url: string): string {
  const hash = createHash("sha256").update(new URL(url).href).digest("hex");
  return join(credentialsFolder(), "sign-ins", `${hash}.json`);
}

export function saveSignIn(url: string, signIn: SignIn): void {
  writePrivateFile(fileOf(url), JSON.stringify(signIn));
}

/** Returns whether there was a sign-in. */
export function removeSignIn(url: string): boolean {
  const existed = entryInfo(fileOf(url)) !== undefined;
  rmSync(fileOf(url), { force: true });
  return existed;
}

/** `onRedirect` gets the address at which the user has to sign in. */
export function providerOver(
  store: SignInStore,
  secrets: Secrets,
  { state, onRedirect }: { state?: string; onRedirect?(url: URL): void } = {},
): OAuthClientProvider {
  const { redirectUrl } = store.read();
  let verifier = "";
  return {
    redirectUrl,
    clientMetadata: {
      client_name: "Deskhand",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => state ?? "",
    clientInformation: () => store.read().client,
    saveClientInformation: (client) => store.change({ client }),
    tokens() {
      const { tokens } = store.read();
      for (const token of [tokens?.access_token, tokens?.refresh_token]) if (token) secrets.add(token);
      return tokens;
    },
    saveTokens: (tokens) => store.change({ tokens }),
    discoveryState: () => store.read().discovery,
    saveDiscoveryState: (discovery) => store.change({ discovery }),
    codeVerifier: () => verifier,
    saveCodeVerifier(text) {
      verifier = text;
    },
    redirectToAuthorization: (url) => onRedirect?.(url),
  };
}

/** The provider for a server that the user has signed in to. It renews the tokens, and never opens a browser. */
export function storedSignIn(url: string, secrets: Secrets): OAuthClientProvider | undefined {
  const path = fileOf(url);
  if (!entryInfo(path)) return undefined;
  // The file is read anew each time, because another run may have renewed the tokens.
  function read(): SignIn {
    try {
      return JSON.parse(Deno.readTextFileSync(path));
    } catch (error) {
      const hint = 'Sign in again with "agent plugin login".';
      throw new AgentError({ goal: `read the sign-in ${quote(path)}`, found: reasonOf(error), hint });
    }
  }
  return providerOver({ read, change: (changes) => saveSignIn(url, { ...read(), ...changes }) }, secrets);
}
