/** The steps that work a text editor. */
import { join } from "node:path";
import type { Window } from "../../../api/types.ts";
import { hasCode } from "../../../core/errors.ts";
import { parseChord } from "../../../core/keys.ts";
import { NotYet } from "../../../core/retry.ts";
import { quote } from "../../../core/text.ts";
import type { StepContext } from "./context.ts";
import type { OwnProgram } from "./own-programs.ts";
import { editorsFor, tabbedNotepadFolder } from "./programs.ts";
import { Skip } from "./report.ts";

const FILE_STEM = "deskhand-self-test";
/** No word of the sample is one of any language, or starts in lower case, so autocorrection leaves it alone. */
const NUMBER = "24680";
const ASCII_SAMPLE = `Q7x ${NUMBER} K9z`;
const SAMPLE = `${ASCII_SAMPLE} 你好`;
const BYTE_ORDER_MARK = "\ufeff";
const KEYS = { save: "Mod+S", closeTab: "Control+W", accept: "Enter" };
const CLOSE_TAB_ID = "CloseButton";

/** Whether these steps use the text. That includes what lost and repeated keys have made of the sample. */
export function isEditorText(text: string): boolean {
  const chords = Object.values(KEYS).map((chord) => parseChord(chord).join("+"));
  if (["", CLOSE_TAB_ID, ...chords].includes(text)) return true;
  return text[0] === SAMPLE[0] && [...text].every((character) => SAMPLE.includes(character));
}

/** GNOME on Wayland takes only the characters of the user's keyboard layouts. */
async function typableSample({ driver, deadline }: StepContext): Promise<string> {
  try {
    await driver.checkTypable?.(deadline(), SAMPLE);
    return SAMPLE;
  } catch (error) {
    if (!hasCode(error, "failed")) throw error;
    return ASCII_SAMPLE;
  }
}

/**
 * Notepad's Save shortcut differs between languages. So the document is closed, and Enter answers the question
 * about saving, whose default is yes in every language.
 */
async function saveByClosing(
  { report, driver, deadline, waitFor }: StepContext,
  { app, window: { id } }: OwnProgram,
  window: Window,
): Promise<void> {
  if (tabbedNotepadFolder()) {
    // If the whole window closed, this Notepad would ask nothing, and would restore the tab at its next start.
    const closeTab = window.getByRole("tab").getById(CLOSE_TAB_ID);
    await (await closeTab.isVisible() ? closeTab.click() : window.press(KEYS.closeTab));
  } else {
    // The `close` tool would fail on the question that is wanted here.
    await driver.changeWindow(deadline(), id, { kind: "close" });
    report.log("asked the window to close");
  }
  await waitFor("see the question about saving", async () => {
    if ((await report.agent.focused())?.role !== "button") return new NotYet("no button has the focus");
  });
  await app.press(KEYS.accept);
}

export async function testEditor(context: StepContext): Promise<void> {
  const { report, programs, folder, waitFor } = context;
  const file = join(folder, `${FILE_STEM}.txt`);
  let editor: OwnProgram | undefined;
  let sample = SAMPLE;
  const windowOf = ({ app }: OwnProgram): Window => app.window(new RegExp(FILE_STEM));

  await report.step("editor", async () => {
    // Without the mark, Notepad and TextEdit may save an empty file in an encoding that lacks Chinese.
    await Deno.writeTextFile(file, Deno.build.os === "linux" ? "" : BYTE_ORDER_MARK);
    editor = await programs.startFirstInstalled(editorsFor(file), FILE_STEM);
    sample = await typableSample(context);
    const { effect } = await windowOf(editor).getByRole("textbox").first().type(sample);
    return `${editor.name} ${effect === "confirmed" ? "shows" : "was sent"} ${quote(sample)}`;
  });
  if (!editor) return;
  const [program, window] = [editor, windowOf(editor)];

  await report.step("sight", async () => {
    if (program.window.positionUnknown) throw new Skip("this desktop does not tell where a window is");
    await waitFor("read the editor by OCR", async () => {
      if (!(await window.text()).includes(NUMBER)) return new NotYet(`${NUMBER} is not among what was read`);
    });
    return `read the editor, and made a picture of ${(await window.screenshot()).bytes.length} bytes`;
  });

  const closesToSave = Deno.build.os === "windows";
  await report.step("saving", async () => {
    await (closesToSave ? saveByClosing(context, program, window) : window.press(KEYS.save));
    await waitFor("find the typed text in the file", async () => {
      const saved = (await Deno.readTextFile(file)).trim();
      if (saved !== sample) return new NotYet(`it holds ${quote(saved)}`);
    });
    return "the file holds what was typed";
  });

  await report.step("closing", async () => {
    if (program.window.positionUnknown) throw new Skip("this desktop lets only a person close most windows");
    if (!closesToSave) await window.close();
    await waitFor("see the editor close", async () => {
      const windows = await context.driver.windows(context.deadline());
      if (windows.some(({ id }) => id === program.window.id)) return new NotYet("its window stays open");
    });
    return "the editor's window closed";
  });
}
