/** Keys through GNOME's RemoteDesktop, which can only press keys of the user's own layout. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Input } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { NotYet, until } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import { BusError } from "../dbus/connection.ts";
import { characterOf, keysym } from "../linux/keysyms.ts";
import type { Devices } from "./devices.ts";
import { commonKeysyms, readKeymap } from "./layout.ts";
import { RemoteSession } from "./remote-session.ts";
import type { SendKey } from "./remote.ts";
import { xkb } from "./symbols.ts";

/** Mutter answers before its input thread has passed a key on. */
const KEY_DELIVERY_MS = 10;
const LEDS = "/sys/class/leds";

/** Returns a key's keysym as layouts have it. They use legacy keysyms where those exist, as for Cyrillic. */
function layoutKeysym(key: string): number {
  const character = characterOf(keysym(key));
  return character ? xkb().xkb_utf32_to_keysym(character.codePointAt(0)!) : keysym(key);
}

/** Reads the Caps Lock LED, because only the window with the focus is told the state of Caps Lock. */
function isCapsLockOn(): boolean {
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
  readonly #session: RemoteSession<SendKey>;
  #layout?: { text: string; keysyms: Set<number> };

  constructor(private readonly env: Record<string, string>) {
    this.#session = new RemoteSession(
      env,
      "keyboard",
      (deadline, bus, remote) => remote.keyboard(deadline, bus),
    );
  }

  async describe(deadline: Deadline): Promise<string> {
    const provider = await this.#session.providerName(deadline);
    return `through ${provider}; only characters that all your layouts have`;
  }

  async check(deadline: Deadline, keys: Iterable<string>): Promise<void> {
    const available = await this.#readCommonKeysyms(deadline);
    const locked = isCapsLockOn();
    for (const key of keys) {
      if (!available.has(layoutKeysym(key))) {
        throw new AgentError({
          goal: `send ${quote(key)}`,
          found: "this desktop drops what is not on the keyboard layout, and one of your layouts lacks it",
          hint: "Use fill, or paste it.",
          sent: false,
        });
      }
      if (locked && /^\p{LC}$/u.test(key)) {
        throw new AgentError({
          goal: `send ${quote(key)}`,
          found: "Caps Lock is on, and would change it",
          hint: "Turn it off.",
          sent: false,
        });
      }
    }
    await this.#session.get(deadline);
  }

  async send(deadline: Deadline, events: Input[]): Promise<void> {
    await this.#press(deadline, events.flatMap((event) => event.kind === "key" ? event : []));
    await sleep(KEY_DELIVERY_MS, deadline.signal);
  }

  close(): void {
    this.#session.close();
  }

  async #press(deadline: Deadline, keys: { key: string; down: boolean }[]): Promise<void> {
    const send = await this.#session.get(deadline);
    try {
      // The portal hands each call to a thread, so calls that are sent together may be reordered.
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

  async #readCommonKeysyms(deadline: Deadline): Promise<Set<number>> {
    let sentFirstKey = false;
    const keymap = await until(deadline, { goal: "send keys" }, async () => {
      const found = await readKeymap(deadline, this.env);
      // A session without a keyboard gets the remote keyboard, and so a keymap, when the first key is sent.
      if (!found && !sentFirstKey) {
        await this.#press(deadline, [true, false].map((down) => ({ key: "Shift", down })));
      }
      sentFirstKey = true;
      return found ?? new NotYet("the desktop tells of no keyboard layout");
    });
    const text = new TextDecoder().decode(keymap);
    if (this.#layout?.text !== text) this.#layout = { text, keysyms: commonKeysyms(keymap) };
    return this.#layout.keysyms;
  }
}
