/** Keys through GNOME's RemoteDesktop, which can only press keys of the user's own layout. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Input } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { NotYet, until } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import { BusError } from "../dbus/connection.ts";
import { characterOf, keysym } from "../linux/keysyms.ts";
import { Consent } from "./consent.ts";
import type { Devices } from "./devices.ts";
import { readKeymap, sureKeysyms } from "./layout.ts";
import type { SendKey } from "./remote.ts";
import { xkb } from "./symbols.ts";

/** Mutter answers before its input thread has passed a key on. */
const PASSING_MS = 10;
const LEDS = "/sys/class/leds";

/** Layouts use the old keysyms where there are any, as for Cyrillic. */
function layoutKeysym(key: string): number {
  const character = characterOf(keysym(key));
  return character ? xkb().xkb_utf32_to_keysym(character.codePointAt(0)!) : keysym(key);
}

/** Only the window with the focus is told of Caps Lock, but anybody can see its lamp. */
function capsLocked(): boolean {
  try {
    return [...Deno.readDirSync(LEDS)].some(({ name }) =>
      name.endsWith("::capslock") && Number(Deno.readTextFileSync(`${LEDS}/${name}/brightness`)) > 0
    );
  } catch {
    return false;
  }
}

export class RemoteKeyboard implements Devices {
  readonly open = true;
  readonly #consent: Consent<SendKey>;
  #layout?: { text: string; keysyms: Set<number> };

  constructor(private readonly env: Record<string, string>) {
    this.#consent = new Consent(env, "keyboard", (deadline, bus, remote) => remote.keyboard(deadline, bus));
  }

  async describe(deadline: Deadline): Promise<string> {
    return `through ${await this.#consent.provider(deadline)}; only characters that all your layouts have`;
  }

  async check(deadline: Deadline, keys: Iterable<string>): Promise<void> {
    const sure = await this.#sureKeysyms(deadline);
    const locked = capsLocked();
    for (const key of keys) {
      if (!sure.has(layoutKeysym(key))) {
        throw new AgentError({
          goal: `send ${quote(key)}`,
          found: "this desktop drops what is not on the keyboard layout, and one of your layouts lacks it",
          hint: "Use fill, or paste it.",
        });
      }
      if (locked && /^\p{LC}$/u.test(key)) {
        throw new AgentError({
          goal: `send ${quote(key)}`,
          found: "Caps Lock is on, and would change it",
          hint: "Turn it off.",
        });
      }
    }
    await this.#consent.get(deadline);
  }

  async send(deadline: Deadline, events: Input[]): Promise<void> {
    await this.#press(deadline, events.flatMap((event) => event.kind === "key" ? event : []));
    await sleep(PASSING_MS, deadline.signal);
  }

  close(): void {
    this.#consent.close();
  }

  async #press(deadline: Deadline, keys: { key: string; down: boolean }[]): Promise<void> {
    const send = await this.#consent.get(deadline);
    try {
      // The portal hands each call to a thread, so calls that are sent together may change places.
      for (const { key, down } of keys) await send(deadline, layoutKeysym(key), down);
    } catch (error) {
      if (!(error instanceof BusError)) throw error;
      this.close();
      throw new AgentError({
        goal: "send keys",
        found: `the desktop has ended our session, saying "${error.message}"`,
        hint: "Look before you repeat it.",
      });
    }
  }

  async #sureKeysyms(deadline: Deadline): Promise<Set<number>> {
    let nudged = false;
    const keymap = await until(deadline, { goal: "send keys" }, async () => {
      const found = await readKeymap(deadline, this.env);
      // A session without a keyboard gets ours at its first key.
      if (!found && !nudged) {
        await this.#press(deadline, [true, false].map((down) => ({ key: "Shift", down })));
      }
      nudged = true;
      return found ?? new NotYet("the desktop tells of no keyboard layout");
    });
    const text = new TextDecoder().decode(keymap);
    if (this.#layout?.text !== text) this.#layout = { text, keysyms: sureKeysyms(keymap) };
    return this.#layout.keysyms;
  }
}
