await agent.fs.edit("pages.py", { oldText: "items //", newText: "(items + per_page - 1) //" });
const { code, stderr } = await agent.run("python3", ["-m", "unittest"]);
if (code !== 0) throw new Error(stderr);
