for (const path of await agent.fs.glob("*.py")) {
  await agent.fs.writeText(path, (await agent.fs.readText(path)).replace(/\bcalc\b/g, "net_price"));
}
await agent.fs.writeText("CHANGES.md", "- calc -> net_price\n", { append: true });
