/** Tasks in GIMP and Inkscape. ImageMagick makes and reads the pictures. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertSame, type Task, type Workspace } from "../task.ts";

export const DRAWING =
  `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300" viewBox="0 0 400 300">
<circle id="sun" cx="60" cy="60" r="40" fill="#ff0000"/></svg>`;
export const NO_WELCOME =
  `<inkscape version="1"><group id="options"><group id="boot" enabled="0"/></group></inkscape>`;

function describePicture(workspace: Workspace, path: string, format: string): string {
  return workspace.run("convert", path, "-format", format, "info:");
}

/** The photo is red on the left and blue on the right. */
function inGimp(task: Pick<Task, "name" | "prompt" | "check">): Task {
  return {
    application: "GIMP",
    grants: ["--allow-app=gimp", "--allow-write=."],
    setUp: (workspace) =>
      workspace.run("convert", "-size", "400x600", "xc:red", "xc:blue", "+append", "PNG24:photo.png"),
    open: ["gimp", "--no-splash", "photo.png"],
    ...task,
  };
}

function inInkscape(task: Pick<Task, "name" | "prompt" | "check">): Task {
  return {
    application: "Inkscape",
    grants: ["--allow-app=inkscape", "--allow-write=."],
    files: { "drawing.svg": DRAWING },
    setUp({ env }) {
      Deno.mkdirSync(join(env.XDG_CONFIG_HOME, "inkscape"));
      Deno.writeTextFileSync(join(env.XDG_CONFIG_HOME, "inkscape/preferences.xml"), NO_WELCOME);
    },
    open: ["inkscape", "drawing.svg"],
    ...task,
  };
}

export const GRAPHICS: Task[] = [
  inGimp({
    name: "gimp-scale",
    prompt: "Scale the open photo to 400 pixels wide, keeping its proportions, and export it as ~/small.png.",
    check: (workspace) => assertSame("the size", describePicture(workspace, "small.png", "%wx%h"), "400x300"),
  }),
  inGimp({
    name: "gimp-flip",
    prompt: "Mirror the open photo from left to right, and overwrite its file.",
    check: (workspace) =>
      assertSame("the left edge", describePicture(workspace, "photo.png", "%[fx:p{0,0}.b]"), "1"),
  }),
  inGimp({
    name: "gimp-layer",
    prompt: 'Add a layer named "Notes" in the mode Multiply to the open photo, and save it as ~/photo.xcf.',
    check(workspace) {
      const layer = Deno.readFileSync(workspace.pathOf("photo.xcf")).toHex().split("4e6f74657300")[1] ?? "";
      // Property 7 is the layer's mode, and mode 30 is Multiply.
      assertSame(
        "the mode of the layer Notes",
        parseInt(/0000000700000004(.{8})/.exec(layer)?.[1] ?? "", 16),
        30,
      );
    },
  }),
  inInkscape({
    name: "inkscape-rectangle",
    prompt: "Draw a rectangle anywhere on the open drawing, and save it.",
    check(workspace) {
      assertSame("the shapes", workspace.read("drawing.svg").match(/<(rect|circle)\b/g), [
        "<circle",
        "<rect",
      ]);
    },
  }),
  inInkscape({
    name: "inkscape-move",
    prompt: "Move the circle of the open drawing so that its left edge is at x = 150, and save it.",
    check(workspace) {
      assertSame(
        "the left edge",
        workspace.run("inkscape", "--query-id=sun", "--query-x", "drawing.svg"),
        "150",
      );
    },
  }),
  inInkscape({
    name: "inkscape-to-path",
    prompt: "Turn the circle of the open drawing into a path, and save the result as ~/path.svg.",
    check(workspace) {
      assert.match(workspace.read("path.svg"), /<path[^>]*id="sun"/, "the circle is no path");
      assertSame("the old file", workspace.read("drawing.svg"), DRAWING);
    },
  }),
];
