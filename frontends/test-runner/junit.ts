/** Writes the outcomes as JUnit XML, with one suite for each file. */
import { resolve } from "node:path";
import { headlineOf, messageWithLog } from "../../core/errors.ts";
import { escapeText, Markup, markup } from "../report/markup.ts";
import type { Outcome } from "./runner.ts";

/** A parser would read a bare line end or tab in an attribute as a space. */
function attribute(text: string): Markup {
  return new Markup(escapeText(text).replace(/[\n\t]/g, (char) => `&#${char.charCodeAt(0)};`));
}

function seconds(outcomes: Outcome[]): string {
  return (outcomes.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000).toFixed(3);
}

function totals(outcomes: Outcome[]): Markup {
  const [failures, errors, skipped] = ["failed", "error", "skipped"].map((wanted) =>
    outcomes.filter(({ status }) => status === wanted).length
  );
  return markup`tests="${outcomes.length}" failures="${failures}" errors="${errors}" skipped="${skipped}" time="${
    seconds(outcomes)
  }"`;
}

function failureElement(tag: string, error: unknown): Markup {
  return markup`<${tag} message="${attribute(headlineOf(error))}">${messageWithLog(error)}</${tag}>`;
}

function testCase(outcome: Outcome): Markup {
  const { file, name = file, status, error, run, reason = "", earlier = [] } = outcome;
  const evidence = [...earlier, outcome].flatMap((attempt) => attempt.evidence ?? []);
  const children: Markup[] = [];
  if (run) children.push(markup`<properties><property name="run" value="${run}"/></properties>`);
  if (status === "skipped") children.push(markup`<skipped message="${attribute(reason)}"/>`);
  if (status === "failed") children.push(failureElement("failure", error));
  if (status === "error") children.push(failureElement("error", error));
  // Maven's Surefire defined these two elements, and Jenkins reads them.
  const retryTag = status === "flaky" ? "flakyFailure" : "rerunFailure";
  children.push(...earlier.map((attempt) => failureElement(retryTag, attempt.error)));
  if (evidence.length > 0) {
    // Jenkins and GitLab attach the files that such lines name, so what a test prints must not go here.
    const attachments = evidence.map((path) => `[[ATTACHMENT|${resolve(path)}]]`).join("\n");
    children.push(markup`<system-out>${attachments}</system-out>`);
  }
  const inside = children.map((child) => markup`      ${child}\n`);
  const names = markup`name="${attribute(name)}" classname="${attribute(file)}" file="${attribute(file)}"`;
  return markup`    <testcase ${names} time="${seconds([outcome])}">\n${inside}    </testcase>\n`;
}

export function toJunitXml(outcomes: Outcome[]): string {
  const suites = [...Map.groupBy(outcomes, ({ file }) => file)].map(([file, ofFile]) =>
    markup`  <testsuite name="${attribute(file)}" ${totals(ofFile)}>\n${ofFile.map(testCase)}  </testsuite>\n`
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="agent test" ${totals(outcomes)}>\n${suites}</testsuites>\n`.text;
}
