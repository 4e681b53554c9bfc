import { git } from "./git.js";

await agent.run("git", ["merge", "drinks"], { cwd: "shop" });
const items = (await agent.fs.readText("shop/items.txt")).match(/^\w+$/gm);
await agent.fs.writeText("shop/items.txt", `${items.sort().join("\n")}\n`);
await git("commit", "--all", "--no-edit");
await git("push");
