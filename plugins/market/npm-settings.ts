/** Reads the user's registry, proxy and certificate settings. The working folder's `.npmrc` is ignored. */
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "ini";
import { explained } from "../../core/errors.ts";
import { BUILT_REGISTRY } from "./built-registry.ts";

export interface NpmSettings {
  /** The text of the user's `.npmrc`. */
  npmrc: string;
  /** The registry's URL, which ends in a slash. */
  registry?: string;
  /** Returns the registry of a package, which may be a special one for the package's scope. */
  registryOf(name: string): string | undefined;
  proxy?: string;
  noProxy?: string;
  caFile?: string;
  authorization(url: string): string | undefined;
}

/** Returns the first of these environment variables that is not empty, in upper or lower case. */
function firstVariable(...names: string[]): string | undefined {
  return names.flatMap((name) => [name.toUpperCase(), name.toLowerCase()]).map((name) => Deno.env.get(name))
    .find(Boolean);
}

export async function npmSettings(): Promise<NpmSettings> {
  const file = firstVariable("npm_config_userconfig") ?? join(homedir(), ".npmrc");
  const npmrc = await explained(`read the npm settings in ${file}`, async () => {
    try {
      return await Deno.readTextFile(file);
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return "";
      throw error;
    }
  });
  const values: Record<string, unknown> = parse(npmrc);
  const inFile = (key: string): string | undefined =>
    typeof values[key] === "string" && values[key]
      ? values[key].replace(/\$\{(\w+)\}/g, (_, name) => Deno.env.get(name) ?? "")
      : undefined;
  const setting = (key: string): string | undefined =>
    firstVariable(`npm_config_${key.replaceAll("-", "_")}`) ?? inFile(key);
  const registry = (setting("registry") ?? BUILT_REGISTRY)?.replace(/\/*$/, "/");
  return {
    npmrc,
    registry,
    registryOf: (name) => inFile(`${name.split("/")[0]}:registry`)?.replace(/\/*$/, "/") ?? registry,
    proxy: setting("https-proxy") ?? setting("proxy"),
    noProxy: setting("noproxy") ?? firstVariable("no_proxy"),
    caFile: firstVariable("deno_cert") ?? setting("cafile") ??
      firstVariable("node_extra_ca_certs", "ssl_cert_file"),
    authorization(url: string): string | undefined {
      const parts = url.replace(/^https?:/, "").split("/");
      // The credentials for the longest prefix of the URL win.
      for (let length = parts.length; length > 2; length--) {
        const prefix = parts.slice(0, length).join("/");
        const [token, basic, user, password] = ["_authToken", "_auth", "username", "_password"]
          .map((key) => inFile(`${prefix}/:${key}`));
        if (token) return `Bearer ${token}`;
        if (basic) return `Basic ${basic}`;
        if (user && password) return `Basic ${btoa(`${user}:${atob(password)}`)}`;
      }
    },
  };
}

/** Returns the settings as the environment variables that Deno reads. */
export function denoVariables({ registry, proxy, noProxy, caFile }: NpmSettings): Record<string, string> {
  const variables: Record<string, string> = {};
  if (registry) variables.NPM_CONFIG_REGISTRY = registry;
  if (proxy) {
    variables.HTTPS_PROXY = proxy;
    variables.HTTP_PROXY = proxy;
  }
  if (noProxy) variables.NO_PROXY = noProxy;
  if (caFile) variables.DENO_CERT = caFile;
  return variables;
}
