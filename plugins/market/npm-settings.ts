/** The user's registry, proxy and certificate settings. The working folder's `.npmrc` has no say. */
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "ini";
import { explained } from "../../core/errors.ts";
import { BUILT_REGISTRY } from "./built-registry.ts";

export interface NpmSettings {
  /** The text of the user's `.npmrc`. */
  npmrc: string;
  /** Ends in a slash. */
  registry?: string;
  /** The registry of a package, which its scope may change. */
  registryOf(name: string): string | undefined;
  proxy?: string;
  noProxy?: string;
  caFile?: string;
  authorization(url: string): string | undefined;
}

function variable(...names: string[]): string | undefined {
  return names.flatMap((name) => [name.toUpperCase(), name.toLowerCase()]).map((name) => Deno.env.get(name))
    .find(Boolean);
}

export async function npmSettings(): Promise<NpmSettings> {
  const file = variable("npm_config_userconfig") ?? join(homedir(), ".npmrc");
  const npmrc = await explained(
    `read the npm settings in ${file}`,
    () => Deno.readTextFile(file).catch((e) => e instanceof Deno.errors.NotFound ? "" : Promise.reject(e)),
  );
  const values: Record<string, unknown> = parse(npmrc);
  const inFile = (key: string): string | undefined =>
    typeof values[key] === "string" && values[key]
      ? values[key].replace(/\$\{(\w+)\}/g, (_, name) => Deno.env.get(name) ?? "")
      : undefined;
  const setting = (key: string): string | undefined =>
    variable(`npm_config_${key.replaceAll("-", "_")}`) ?? inFile(key);
  const registry = (setting("registry") ?? BUILT_REGISTRY)?.replace(/\/*$/, "/");
  return {
    npmrc,
    registry,
    registryOf: (name) => inFile(`${name.split("/")[0]}:registry`)?.replace(/\/*$/, "/") ?? registry,
    proxy: setting("https-proxy") ?? setting("proxy"),
    noProxy: setting("noproxy") ?? variable("no_proxy"),
    caFile: variable("deno_cert") ?? setting("cafile") ?? variable("node_extra_ca_certs", "ssl_cert_file"),
    authorization(url: string): string | undefined {
      const parts = url.replace(/^https?:/, "").split("/");
      for (; parts.length > 2; parts.pop()) {
        const [token, basic, user, password] = ["_authToken", "_auth", "username", "_password"]
          .map((key) => inFile(`${parts.join("/")}/:${key}`));
        if (token) return `Bearer ${token}`;
        if (basic) return `Basic ${basic}`;
        if (user && password) return `Basic ${btoa(`${user}:${atob(password)}`)}`;
      }
    },
  };
}

/** The same settings, as the variables that Deno reads. */
export function denoVariables({ registry, proxy, noProxy, caFile }: NpmSettings): Record<string, string> {
  return {
    ...registry && { NPM_CONFIG_REGISTRY: registry },
    ...proxy && { HTTPS_PROXY: proxy, HTTP_PROXY: proxy },
    ...noProxy && { NO_PROXY: noProxy },
    ...caFile && { DENO_CERT: caFile },
  };
}
