import { git } from "./git.js";

for (const line of (await git("status", "--porcelain")).split("\n").filter(Boolean)) {
  const path = line.slice(3);
  if (!/password/i.test(await agent.fs.readText(`shop/${path}`))) await git("add", path);
}
await git("commit", "-m", "Add coffee and the opening hours");
await git("push");
