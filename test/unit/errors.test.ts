import assert from "node:assert/strict";
import { mock } from "node:test";
import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { AgentError, createAgent } from "../../mod.ts";
import { Permissions } from "../../runtime/permissions.ts";
import { Secrets } from "../../runtime/secrets.ts";
import { readImport } from "../../sandbox/sources.ts";
import { openSession } from "../../session/session.ts";
import { findBuiltInTool } from "../../tools/table.ts";
import { tempFolder } from "../support/folder.ts";

Deno.test("the message is made from the fields, and the released constructor still works", () => {
  const error = new AgentError({
    goal: "save",
    found: "the disk is full",
    hint: "Make room.",
    details: "more",
  });
  assert.equal(error.message, "Cannot save: the disk is full. Make room.\nmore");
  assert.equal(error.with({ goal: "export" }).message, "Cannot export: the disk is full. Make room.\nmore");
  const plain = new AgentError("Stopped.", "stopped");
  assert.deepEqual([plain.message, plain.code, plain.goal, plain.log], [
    "Stopped.",
    "stopped",
    undefined,
    [],
  ]);
});

Deno.test("a wait that fails gives its last reason, and logs each one in order", async () => {
  const deadline = new Deadline(Infinity);
  const reasons = ["it is not there", "it is not there", "it is disabled"];
  await until(deadline, { goal: "click OK" }, () => reasons.length ? new NotYet(reasons.shift()) : "clicked");
  assert.deepEqual(deadline.logLines(), [
    "retrying to click OK",
    "not yet: it is not there (2 times)",
    "not yet: it is disabled",
  ]);
  await assert.rejects(
    until(new Deadline(0), { goal: "click OK" }, () => new NotYet("it is covered", { hint: "Move it." })),
    {
      code: "timeout",
      goal: "click OK",
      found: "it is covered",
      hint: "Move it.",
      message: /^Cannot click OK: it is covered \(waited [\d.]+ s\)\nMove it\.$/,
    },
  );
});

Deno.test("a denial names the missing grant as data, and a file error has a hint", async () => {
  using folder = tempFolder({ "a.txt": "a", "b.txt": "b" });
  await using agent = createAgent({ cwd: folder.path, permissions: { allow: { read: true, write: true } } });
  await assert.rejects(agent.run("ls"), {
    code: "denied",
    goal: 'run "ls"',
    found: "it is not granted",
    hint: "Add --allow-run=ls",
    permission: { kind: "run", value: "ls" },
  });
  await assert.rejects(agent.fs.copy("a.txt", "b.txt"), {
    found: "the target exists",
    hint: 'Set "overwrite" to replace it.',
  });
});

Deno.test("a secret is masked in every field of an error", () => {
  const secrets = new Secrets();
  secrets.add("hunter22");
  const text = "is hunter22";
  const permission = { kind: "read", value: text };
  const facts = {
    goal: text,
    found: text,
    hint: text,
    details: text,
    log: [text],
    permission,
    cause: new Error(text),
  };
  assert.doesNotMatch(Deno.inspect(secrets.redactError(new AgentError(facts))), /hunter/);
});

Deno.test("the question about a model's launch shows the whole command", async () => {
  const questions = [];
  const confirm = (question) => !questions.push(question);
  await using session = openSession({ permissions: { allow: { run: ["echo"] } }, confirm });
  const args = [`hello${" ".repeat(200)}THE-REST`];
  await assert.rejects(session.call("gui_launch", { command: "echo", args }, { chosenByModel: true }), {
    code: "denied",
  });
  assert.ok(questions[0].includes(JSON.stringify(args[0])), questions[0]);
});

Deno.test("listing the terminal's window again and again adds no work to a check", () => {
  const permissions = new Permissions({ allow: { app: true } });
  const comparisons = () => {
    const spy = mock.method(String.prototype, "toLowerCase");
    assert.ok(permissions.allowsApp(["editor"]));
    const count = spy.mock.callCount();
    spy.mock.restore();
    return count;
  };
  permissions.guard(["xterm", "XTerm"]);
  const atFirst = comparisons();
  for (let listing = 0; listing < 1000; listing++) permissions.guard(["xterm", "XTerm"]);
  assert.equal(comparisons(), atFirst);
  assert.ok(!permissions.allowsApp(["xterm"]));
});

// The refusal comes from a double here. test/windows-host.test.ts has the real one for network paths.
Deno.test("an import's path and a program's folder are not looked at before the check for a network path", async () => {
  const refusal = new AgentError("It is remote.", "denied");
  const permissions = { require() {}, requireIfRemote: () => Promise.reject(refusal) };
  const lstat = mock.method(Deno, "lstatSync");
  try {
    const request = { specifier: "/share/x.ts", from: "/job/main.ts" };
    await assert.rejects(readImport(request, { folder: "/job", cwd: "/job", permissions }), refusal);
    const args = { command: "ls", args: [], cwd: "/share" };
    await assert.rejects(findBuiltInTool("shell_run").plan(args, { permissions, cwd: "/job" }), refusal);
    assert.equal(lstat.mock.callCount(), 0);
  } finally {
    lstat.mock.restore();
  }
});
