async function outputOf(command: string, args: string[]): Promise<string> {
  const { stdout } = await new Deno.Command(command, { args, stdin: "null", stderr: "null" }).output();
  return new TextDecoder().decode(stdout);
}

async function residentKb(pid: number): Promise<string | undefined> {
  if (Deno.build.os === "linux") {
    return /^VmRSS:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/status`))?.[1];
  }
  if (Deno.build.os !== "windows") return await outputOf("/bin/ps", ["-o", "rss=", "-p", String(pid)]);
  const tasklist = `${Deno.env.get("SystemRoot")}\\System32\\tasklist.exe`;
  const row = await outputOf(tasklist, ["/fi", `PID eq ${pid}`, "/fo", "csv", "/nh"]);
  return /"([^"]*)"\s*$/.exec(row)?.[1].replace(/\D/g, "");
}

/** A process's resident size as the system sees it, or 0 if it has ended. */
export async function residentBytes(pid: number): Promise<number> {
  return Number(await residentKb(pid).catch(() => undefined)) * 1024 || 0;
}
