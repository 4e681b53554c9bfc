// The pictures are of a real Tk window and of a canvas in Chromium. The engine is the real one.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import * as fc from "fast-check";
import { centre, contains } from "../core/geometry.ts";
import { crop, decodeImage } from "../vision/image.ts";
import { Engine } from "../vision/ocr/engine.ts";
import { engineFiles } from "../vision/ocr/files.ts";
import { OcrReader } from "../vision/ocr/reader.ts";
import { matchesOcrText } from "../vision/ocr/readings.ts";
import { FORMS, runAgent } from "./support/cli.ts";
import { fixture, withEnv } from "./support/desktop.ts";
import { tempFolder } from "./support/folder.ts";
import { blank, paint, rect } from "./support/paint.ts";
import { startRegistry } from "./support/registry.ts";

const { signal } = new AbortController();
const picture = (name) => decodeImage(Deno.readFileSync(fixture(`ocr/${name}.png`)));
const texts = (phrases) => phrases.map(({ text }) => text);

function open(options = { languages: ["eng"] }) {
  const reader = new OcrReader(options);
  return Object.assign(reader, { [Symbol.asyncDispose]: () => reader.close() });
}

function assertHas(phrases, wanted) {
  assert.deepEqual(wanted.filter((text) => !texts(phrases).includes(text)), [], texts(phrases).join(" ¦ "));
}

Deno.test("the labels, fields and buttons of a Tk window are read apart, and the disabled are greyed", async () => {
  await using reader = open();
  const phrases = await reader.read(await picture("tk"), signal);
  assertHas(phrases, ["Choose where to install the program", "Install folder:", "I accept the licence"]);
  assertHas(phrases, ["/opt/my-app_2", "C:\\Program Files\\App", "jo.li@example.org", "1,208.50", "7"]);
  assertHas(phrases, ["Typical", "Item 1", "Item 7", "Item 11", "OK", "Save", "Save As", "< Back", "0"]);
  assert.deepEqual(texts(phrases.filter(({ greyed }) => greyed)).sort(), [
    "Add a shortcut",
    "Finish",
    "Next >",
  ]);
  assert.ok(contains(rect(325, 182, 78, 29), centre(phrases.find(({ text }) => text === "Save As").box)));
});

Deno.test("small, faint, coloured and light-on-dark text of a canvas is read", async () => {
  await using reader = open();
  const phrases = await reader.read(await picture("canvas"), signal);
  assertHas(phrases, ["Default canvas font here", "Faint hint of a few words", "Warning: disk is full"]);
  assertHas(phrases, [
    "Light on dark text",
    "Dim status line",
    "Delete all",
    "Total: 1,024.75",
    ..."0123456789",
  ]);
  const greyed = (name) => phrases.find(({ text }) => text === name).greyed;
  assert.deepEqual(["Submit", "Log out", "Sign in", "Retry"].map(greyed), [true, true, false, false]);
});

Deno.test("a field is read without its caret, and an empty one as nothing", async () => {
  await using reader = open();
  const field = crop(await picture("tk-caret"), rect(226, 98, 130, 19));
  assert.equal(await reader.readLine(field, signal), "Ada Lovelace");
  assert.equal(await reader.readLine(paint(blank(120, 19), rect(2, 1, 2, 17), [0, 0, 0]), signal), "");
  assert.deepEqual(await reader.read(blank(1, 1), signal), []);
});

Deno.test("only a label that changed is recognised again", async () => {
  await using reader = open();
  const frame = await picture("tk");
  const before = texts(await reader.read(frame, signal));
  const { recognise } = Engine.prototype;
  const recognised = [];
  using held = new DisposableStack();
  held.defer(() => Engine.prototype.recognise = recognise);
  Engine.prototype.recognise = async function (...args) {
    recognised.push(await recognise.apply(this, args));
    return recognised.at(-1);
  };
  assert.deepEqual(texts(await reader.read(frame, signal)), before);
  assert.deepEqual(recognised, []);
  // Covers the last word of the first line.
  const after = await reader.read(paint(frame, rect(196, 4, 60, 20), [217, 217, 217]), signal);
  assert.deepEqual(texts(after), ["Choose where to install the", ...before.slice(1)]);
  assert.deepEqual(texts(recognised), ["Choose where to install the"]);
});

Deno.test("a signal stops a read, and the reader still works", async () => {
  await using reader = open();
  const frame = crop(await picture("tk"), rect(0, 0, 300, 26));
  const stop = new AbortController();
  const reading = reader.read(frame, stop.signal);
  setTimeout(() => stop.abort(new Error("enough")));
  await assert.rejects(reading, /enough/);
  await assert.rejects(reader.readLine(frame, stop.signal), /enough/);
  assert.equal(await reader.readLine(frame, signal), "Choose where to install the program");
});

Deno.test("glyphs that look alike are one, but other words and numbers are not", () => {
  // deno-fmt-ignore
  const same = [
    ["Item 1", "ltem 1"], ["OK", "0K"], ["I agree", "| agree"], ["a1b2", "alb2"], ["Don't save", "Don’t save"],
    ["browse", "Browse..."], ["&Install", "lnstall"], ["文件(F)", "文件 (F)"], ["Save As", "SaveAs"],
  ];
  // deno-fmt-ignore
  const different = [
    ["Item 1", "Item 7"], ["Part 1", "Part I"], ["0", "O"], ["10", "IO"], ["1 2", "12"], ["1.5", "15"],
    ["Mail", "Mall"], ["Sin", "Sln"], ["Modern", "Modem"], ["Save", "Save As"], ["Next", "Next >"], ["...", ""],
  ];
  assert.deepEqual(same.filter(([a, b]) => !matchesOcrText(a, b)), []);
  assert.deepEqual(different.filter(([a, b]) => matchesOcrText(a, b)), []);
});

Deno.test("a reading equals itself, and never a longer label or another number", () => {
  const check = (...args) => fc.assert(fc.property(...args), { seed: 6, numRuns: 500 });
  const word = fc.stringMatching(/^[A-Za-z0-9]{1,6}$/);
  const label = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(" "));
  check(
    fc.string(),
    fc.string(),
    (a, b) => matchesOcrText(a, a) && matchesOcrText(a, b) === matchesOcrText(b, a),
  );
  check(label, (text) => matchesOcrText(text.toUpperCase(), ` ${text}:`));
  check(label, word, (a, more) => !matchesOcrText(a, `${a} ${more}`) && !matchesOcrText(a, `${more} ${a}`));
  const number = fc.nat(120);
  check(label, number, number, (text, a, b) => matchesOcrText(`${text} ${a}`, `${text} ${b}`) === (a === b));
});

// The Chinese data is 1.7 MB that this repository does not hold, so the English data stands in for it.
Deno.test("a language is installed, read, found damaged and removed", async () => {
  await using registry = await startRegistry();
  using folder = tempFolder({ npmrc: "" });
  const home = folder.at("文件 home");
  const env = {
    NPM_CONFIG_REGISTRY: registry.url,
    NPM_CONFIG_USERCONFIG: folder.at("npmrc"),
    HTTPS_PROXY: registry.url,
    NO_PROXY: "127.0.0.1",
  };
  // The compiled file would need the real Deno package.
  const command = FORMS.source.toSpliced(-1, 0, "--preload", fixture("marketplace/settings.ts"));
  const ocr = (...args) =>
    runAgent(["ocr", ...args], { env: { TEST_SETTINGS: JSON.stringify(env) }, home, command });
  const publish = (name, files) =>
    registry.publish({ name: `@tesseract.js-data/${name}`, version: "1.0.0" }, files);
  publish("chi_sim", { "4.0.0_best_int/chi_sim.traineddata.gz": Deno.readFileSync(engineFiles().english) });
  publish("deu", {});

  const { stdout, stderr } = await ocr("install", "chi_sim");
  assert.match(stdout, /Installed chi_sim/, stderr);
  assert.match((await ocr("install", "deu")).stderr, /has no data for this engine/);
  assert.match((await ocr("install", "xyz")).stderr, /could not be fetched/);
  assert.deepEqual(JSON.parse((await ocr("list", "--json")).stdout), ["eng", "chi_sim"]);
  using _ = withEnv({ AGENT_HOME: home });
  const data = `${home}/plugins/.ocr/4.0.0`;
  assert.deepEqual(readdirSync(data), ["chi_sim.traineddata.gz"]);

  const line = crop(await picture("tk"), rect(0, 34, 110, 22));
  await using installed = open({ languages: ["chi_sim"] });
  assert.equal(await installed.readLine(line, signal), "Install folder:");
  Deno.writeTextFileSync(`${data}/chi_sim.traineddata.gz`, "half a file");
  await using damaged = open({});
  await assert.rejects(damaged.read(line, signal), /Cannot read text in chi_sim.*agent ocr install chi_sim/);
  assert.match((await ocr("remove", "chi_sim")).stdout, /Removed chi_sim/);
  assert.deepEqual(readdirSync(data), []);
});

Deno.test("bad input to agent ocr names the mend", async () => {
  const cases = [
    [["install"], /no such form.*ocr install chi_sim/],
    [["list", "eng"], /no such form/],
    [["install", "../chi_sim"], /no Tesseract code.*chi_sim/],
    [["remove", "eng"], /it is built in/],
    [["remove", "jpn"], /not installed.*agent ocr list/],
  ];
  await Promise.all(cases.map(async ([args, message]) => {
    const { code, stdout, stderr } = await runAgent(["ocr", ...args]);
    assert.deepEqual([code, stdout], [2, ""]);
    assert.match(stderr, message);
  }));
});
