/** Puts the journal's rows into words, so that `agent history`, the report and the local page say the same. */
import { z } from "zod";
import { describeTarget } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import type { RecordedCall } from "../../runtime/journal/runs.ts";
import { JOB_ITEMS, JOB_MARK, MODEL_REQUEST, STEP_MARK } from "../../runtime/journal/steps.ts";
import { target, targetOf } from "../../tools/gui/target.ts";

const MAX_VALUE_LENGTH = 120;
const MAX_LISTED_VALUES = 8;

/**
 * What each tool does. `{NAME}` stands for an argument, and `{target}` for the element or window that the
 * arguments name. A part in square brackets is left out if the call has nothing to put in it.
 */
const PHRASES: Record<string, string> = {
  gui_windows: "list the windows",
  gui_snapshot: "take a snapshot[ of {target}][, looking for {find}]",
  gui_tree: "take a snapshot[ of {target}]",
  gui_screenshot: "take a picture[ of {target}]",
  gui_text: "read the text[ of {target}] by OCR",
  gui_read: "read[ {what} of][ {target}]",
  gui_wait:
    "wait[ for {target}][, state {state}][, text {hasText}][, containing {containsText}][, value {hasValue}][, count {count}][, negated {not}]",
  gui_focused: "find the focused element",
  gui_screen: "measure the screen",
  gui_launch: "launch[ {command}][ {args}]",
  gui_open: "open[ {path}]",
  gui_window: "change a window[ of {target}][: {action}]",
  gui_click: "click[ {target}][ at {x}, {y}]",
  gui_scroll: "scroll[ {target}][ at {x}, {y}]",
  gui_drag: "drag[ {target}][ from {x}, {y}]",
  gui_fill: "fill[ {target}]",
  gui_select: "select[ {value}][ {phrase}][ in {target}]",
  gui_menu: "choose[ {path}] from the menu[ of {target}]",
  gui_element: "act on[ {target}][: {action}]",
  gui_choose_file: "choose the file[ {path}][ in {target}]",
  gui_type: "type[ into {target}]",
  gui_press: "press[ {keys}][ in {target}]",
  gui_key: "hold or release the key[ {key}]",
  gui_mouse: "use the mouse[ at {x}, {y}][: {action}]",
  gui_evidence: "record what the windows show",
  gui_match_screenshot: "compare[ {target}] with the saved picture[ {file}]",
  clipboard_read: "read the clipboard",
  clipboard_write: "set the clipboard",
  fs_read: "read[ {path}]",
  fs_read_bytes: "read[ {path}]",
  fs_read_table: "read the table[ {path}]",
  fs_exists: "look for[ {path}]",
  fs_list: "list the folder[ {path}]",
  fs_search: "search[ {path}][ for {pattern}]",
  fs_glob: "list the files[ that match {pattern}]",
  fs_write: "write[ {path}]",
  fs_write_bytes: "write[ {path}]",
  fs_write_table: "write the table[ {path}]",
  fs_edit: "edit[ {path}]",
  fs_mkdir: "make the folder[ {path}]",
  fs_copy: "copy[ {from}][ to {to}]",
  fs_move: "move[ {from}][ to {to}]",
  fs_remove: "remove[ {path}]",
  shell_run: "run[ {command}][ {args}]",
  env_get: "read the variable[ {name}]",
  env_secret: "read the secret variable[ {name}]",
  net_get: "fetch[ {url}]",
  net_send: "send a request[ to {url}]",
  run_script: "run a script",
  do_task: "do the task[ {task}]",
  model_extract: "ask the model[ {question}]",
  plugin_tools: "list the tools[ of the plugin {plugin}]",
  plugin_resources: "list the resources[ of the plugin {plugin}]",
  plugin_resource: "read the resource[ {uri}][ of the plugin {plugin}]",
  plugin_prompts: "list the prompts[ of the plugin {plugin}]",
  plugin_prompt: "fill in the prompt[ {name}][ of the plugin {plugin}]",
  [MODEL_REQUEST]: "ask the model[ {model}]",
  [JOB_ITEMS]: "begin the job[ {name}]",
  [JOB_MARK]: "mark[ the item {label} of] the job[ {name}][ as {state}]",
  [STEP_MARK]: "mark the step[ {name}][ as {state}]",
};

const targetArguments = z.object(target);

/** A failed call's arguments may be anything, so a value of another kind gives no words. */
function describeValue(value: unknown): string {
  if (typeof value === "string") return quote(value, MAX_VALUE_LENGTH);
  if (typeof value === "number" || value === true) return String(value);
  if (!Array.isArray(value)) return "";
  const listed = value.slice(0, MAX_LISTED_VALUES).map(describeValue).filter(Boolean).join(" ");
  return value.length > MAX_LISTED_VALUES ? `${listed} …` : listed;
}

function describeTargetIn(args: unknown): string {
  const wanted = targetOf(targetArguments.safeParse(args).data ?? {});
  const namesSomething = (wanted.app ?? wanted.window) !== undefined || wanted.steps.length > 0;
  return namesSomething ? describeTarget(wanted) : "";
}

/**
 * Says what a call did or tried. Only a change that got as far as its plan has a summary. The goal of a call's
 * error would not do instead, since it may name a mere condition, such as reaching a display.
 */
export function describeCall({ tool, summary, arguments: args }: RecordedCall): string {
  if (summary) return summary;
  if (!Object.hasOwn(PHRASES, tool)) {
    const [, plugin, ownName] = /^(.+?)__(.+)$/.exec(tool) ?? [];
    return plugin ? `call ${quote(ownName)} of the plugin ${quote(plugin)}` : `call ${tool}`;
  }
  return PHRASES[tool].replace(/\[(.*?)\]/g, (_, part: string) => {
    let isComplete = true;
    const filled = part.replace(/\{(\w+)\}/g, (_, name: string) => {
      const words = name === "target" ? describeTargetIn(args) : describeValue(Object(args)[name]);
      isComplete &&= words !== "";
      return words;
    });
    return isComplete ? filled : "";
  });
}

/** The time on this machine's clock, as in "2026-03-01 14:05:09". */
export function localTime(iso: string): string {
  const date = new Date(iso);
  return new Date(+date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace("T", " ");
}

/** This machine's time zone at that time, as in "UTC+05:30". */
export function localZone(iso: string): string {
  const minutes = -new Date(iso).getTimezoneOffset();
  if (minutes === 0) return "UTC";
  return `UTC${minutes < 0 ? "-" : "+"}${new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16)}`;
}
