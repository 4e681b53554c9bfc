/** Commands that show a page of a local server in a browser with a fresh profile, and no other traffic. */
import { join } from "node:path";

export function chromiumArguments(profile: string): string[] {
  return [
    ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
    ...["gpu", "quic", "background-networking", "component-update", "sync"].map((what) =>
      `--disable-${what}`
    ),
    "--no-first-run",
    "--test-type",
    "--password-store=basic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    `--user-data-dir=${profile}`,
  ];
}

export function chromiumCommand(profile: string, port: number): string[] {
  Deno.mkdirSync(join(profile, "Default"));
  Deno.writeTextFileSync(join(profile, "Default/Preferences"), '{"credentials_enable_service": false}');
  return [
    "chromium",
    ...chromiumArguments(profile),
    "--window-size=1100,700",
    `--app=http://127.0.0.1:${port}/`,
  ];
}

/** Firefox's proxy is the page's own server, which refuses all else, so no request leaves the machine. */
export function firefoxCommand(profile: string, port: number): string[] {
  const preferences = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
    "network.proxy.failover_direct": false,
    "network.proxy.allow_bypass": false,
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "datareporting.policy.dataSubmissionEnabled": false,
    "browser.aboutwelcome.enabled": false,
    "browser.preonboarding.enabled": false,
    "browser.shell.checkDefaultBrowser": false,
    "browser.startup.homepage_override.mstone": "ignore",
    "termsofuse.bypassNotification": true,
    "signon.rememberSignons": false,
  };
  const lines = Object.entries(preferences).map(([name, value]) =>
    `user_pref("${name}", ${JSON.stringify(value)});\n`
  );
  Deno.writeTextFileSync(join(profile, "user.js"), lines.join(""));
  const size = ["--width", "1200", "--height", "800"];
  return ["firefox-esr", "--no-remote", "--profile", profile, ...size, `http://127.0.0.1:${port}/`];
}
