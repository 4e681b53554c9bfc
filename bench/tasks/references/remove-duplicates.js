const seen = new Set();
for (const path of (await agent.fs.glob("Notes/*")).sort((a, b) => a.length - b.length)) {
  const text = await agent.fs.readText(path);
  if (seen.has(text)) await agent.fs.remove(path);
  seen.add(text);
}
