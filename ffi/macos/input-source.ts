/**
 * Keeps typed text out of input methods such as Pinyin, which would turn letters into their own characters. A
 * plain layout is selected while keys are sent, as a person would do. Pasting would also get past the input
 * method, but would put secrets on the clipboard, and nothing tells when a program has read them.
 */
import { type Deadline, sleep } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { asText, constant, decode, Pool, type Ref } from "./pool.ts";
import { carbon, cf } from "./symbols.ts";

/** The program in front learns of a switch late, and until then passes keys to the source from before. */
const SWITCH_MS = 150;
/** The input method comes back after this long without a key, which is before a run resumes for a person. */
const IDLE_MS = 1000;

export function sourceProperty(
  source: Ref,
  name: "kTISPropertyInputSourceID" | "kTISPropertyInputSourceType" | "kTISPropertyUnicodeKeyLayoutData",
): Deno.PointerValue {
  return carbon().TISGetInputSourceProperty(source, constant(carbon()[name]));
}

export function sourceId(source: Ref): string {
  return asText(decode(sourceProperty(source, "kTISPropertyInputSourceID")));
}

function isInputMethod(source: Ref): boolean {
  return decode(sourceProperty(source, "kTISPropertyInputSourceType")) !== "TISTypeKeyboardLayout";
}

/** Lets the run loop handle the notice of a switch that the user has made, which this process would else miss. */
export function refreshSources(pool: Pool): void {
  cf().CFRunLoopRunInMode(pool.string("kCFRunLoopDefaultMode"), 0, 1);
}

function currentSource(pool: Pool): Ref {
  refreshSources(pool);
  return pool.ownCreated(carbon().TISCopyCurrentKeyboardInputSource());
}

export class InputSource {
  /** The input method that was switched off, the pool that owns it, and the id of the layout in its place. */
  #replaced?: { pool: Pool; method: Ref; layoutId: string };
  #timer?: ReturnType<typeof setTimeout>;

  /** Runs `send` while no input method is selected. */
  async withPlainLayout<T>(deadline: Deadline, send: () => Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    try {
      await this.#selectLayout(deadline);
      return await send();
    } finally {
      if (this.#replaced) this.#timer = setTimeout(() => this.restore(), IDLE_MS);
    }
  }

  /** Selects the user's input method again, unless the user has chosen another source since. */
  restore(): void {
    clearTimeout(this.#timer);
    if (!this.#replaced) return;
    const { method, layoutId } = this.#replaced;
    using pool = this.#replaced.pool;
    this.#replaced = undefined;
    if (sourceId(currentSource(pool)) === layoutId) carbon().TISSelectInputSource(method);
  }

  async #selectLayout(deadline: Deadline): Promise<void> {
    using resources = new DisposableStack();
    const pool = resources.use(new Pool());
    const method = currentSource(pool);
    if (!isInputMethod(method)) return;
    const layout = pool.ownCreated(carbon().TISCopyCurrentASCIICapableKeyboardLayoutInputSource());
    carbon().TISSelectInputSource(layout);
    this.#replaced?.pool[Symbol.dispose]();
    this.#replaced = { pool, method, layoutId: sourceId(layout) };
    resources.move();
    await sleep(SWITCH_MS, deadline.signal);
    using check = new Pool();
    if (!isInputMethod(currentSource(check))) return;
    throw new AgentError({
      goal: "type",
      found: "an input method would change the text, and macOS did not switch it off",
      hint: "Choose a keyboard layout such as ABC in the input menu.",
      sent: false,
    });
  }
}
