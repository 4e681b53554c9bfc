/** The outcomes as JUnit XML: one suite for each file. */
import { resolve } from "node:path";
import { escaped, Markup, markup } from "../report/markup.ts";
import type { Outcome } from "./runner.ts";

/** A parser would read a bare line end or tab in an attribute as a space. */
function attribute(text: string): Markup {
  return new Markup(escaped(text).replace(/[\n\t]/g, (char) => `&#${char.charCodeAt(0)};`));
}

function seconds(outcomes: Outcome[]): string {
  return (outcomes.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000).toFixed(3);
}

function totals(outcomes: Outcome[]): Markup {
  const [failures, errors] = ["failed", "error"].map((wanted) =>
    outcomes.filter(({ status }) => status === wanted).length
  );
  return markup`tests="${outcomes.length}" failures="${failures}" errors="${errors}" time="${
    seconds(outcomes)
  }"`;
}

function testCase(outcome: Outcome): Markup {
  const { file, name = file, status, error = "", run, evidence = [] } = outcome;
  const [place, tag] = [attribute(file), status === "failed" ? "failure" : "error"];
  // Jenkins and GitLab attach the files that such lines name, so what a test prints must not go here.
  const attachments = evidence.map((path) => `[[ATTACHMENT|${resolve(path)}]]`).join("\n");
  const inside = [
    run && markup`<properties><property name="run" value="${run}"/></properties>`,
    status !== "passed" && markup`<${tag} message="${attribute(error.split("\n")[0])}">${error}</${tag}>`,
    attachments && markup`<system-out>${attachments}</system-out>`,
  ].map((part) => part && markup`      ${part}\n`);
  const names = markup`name="${attribute(name)}" classname="${place}" file="${place}"`;
  return markup`    <testcase ${names} time="${seconds([outcome])}">\n${inside}    </testcase>\n`;
}

export function junitOf(outcomes: Outcome[]): string {
  const suites = [...Map.groupBy(outcomes, ({ file }) => file)].map(([file, own]) =>
    markup`  <testsuite name="${attribute(file)}" ${totals(own)}>\n${own.map(testCase)}  </testsuite>\n`
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="agent test" ${totals(outcomes)}>\n${suites}</testsuites>\n`.text;
}
