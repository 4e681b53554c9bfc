/** Runs git in the repository `shop` and gives its output. */
export async function git(...args) {
  const { code, stdout, stderr } = await agent.run("git", args, { cwd: "shop" });
  if (code !== 0) throw new Error(`Cannot run git ${args[0]}: ${stderr}`);
  return stdout;
}
