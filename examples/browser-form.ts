// Opens URL in Chromium through the browser server, types TEXT in the field LABEL, presses Enter, and prints
// the page that follows. The server marks its actions as destructive.
//   agent plugin install playwright -- --executable-path /usr/bin/chromium --isolated
//   agent --yes --allow-plugin=playwright browser-form.ts URL LABEL TEXT
// deno-lint-ignore-file no-console
const [url, label, text] = agent.args;
const browser = agent.plugin("playwright");

await browser.call("browser_navigate", { url });
const page = (await browser.call("browser_snapshot", {})).text;
const field = page.split("\n").find((line) => line.includes(`textbox ${JSON.stringify(label)}`));
const target = field?.match(/\[ref=(\w+)\]/)?.[1];
if (!target) throw new Error(`Cannot find the field "${label}". The page has:\n${page}`);

await browser.call("browser_type", { target, text, submit: true });
console.log((await browser.call("browser_snapshot", {})).text);
await browser.call("browser_close", {});
