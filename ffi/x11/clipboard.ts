import { Buffer } from "node:buffer";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { type Display, XEvent } from "./display.ts";
import { EVENT, PROPERTY_EVENT, SELECTION_EVENT, SELECTION_REQUEST, X_EVENT, xlib } from "./symbols.ts";

const INBOX = "DESKHAND_CLIPBOARD";
const TEXT_TYPES = ["UTF8_STRING", "text/plain;charset=utf-8"];
/** Fits one X request. */
const MAX_BYTES = 8 << 20;
const HAND_OVER_MS = 1000;

/** On X the clipboard's text stays with its owner, who hands it to each program that pastes. */
export class Clipboard {
  #content?: Uint8Array<ArrayBuffer>;

  constructor(private readonly display: Display) {
    display.listen((event) => {
      if (event.type === EVENT.selectionRequest) this.#serve(event);
      if (event.type === EVENT.selectionClear && !this.#owned()) this.#content = undefined;
    });
  }

  async read(deadline: Deadline): Promise<string> {
    const { display } = this;
    const answer = async (test: (event: XEvent) => boolean): Promise<XEvent> =>
      await display.next(deadline, test) ??
        Promise.reject(new NoAnswer("Cannot read the clipboard: the program that holds it does not answer."));
    this.#request("CLIPBOARD", "UTF8_STRING", display.atom(INBOX));
    if (!(await answer((event) => event.type === EVENT.selection)).long(SELECTION_EVENT.property)) return "";
    const first = display.property(display.own, INBOX, true);
    const parts = first.type === display.atom("INCR") ? [] : [new Uint8Array(first.data)];
    for (let size = 0, more = !parts.length; more;) {
      await answer((event) =>
        event.type === EVENT.property && event.long(PROPERTY_EVENT.atom) === display.atom(INBOX) &&
        !event.view.getInt32(PROPERTY_EVENT.deleted, true)
      );
      const part = new Uint8Array(display.property(display.own, INBOX, true).data);
      parts.push(part);
      this.#checkSize(size += part.length);
      more = part.length > 0;
    }
    return Buffer.concat(parts).toString();
  }

  write(text: string): void {
    const { display } = this;
    const content = new TextEncoder().encode(text);
    this.#checkSize(content.length);
    xlib().XSetSelectionOwner(display.pointer, display.atom("CLIPBOARD"), display.own, 0n);
    if (!this.#owned()) {
      throw new AgentError({ goal: "set the clipboard", found: "another program took it at once" });
    }
    this.#content = content;
  }

  /** Leaves the text with the desktop's clipboard manager, if it has one. */
  async close(): Promise<void> {
    const { display } = this;
    if (
      this.#content && display.alive &&
      xlib().XGetSelectionOwner(display.pointer, display.atom("CLIPBOARD_MANAGER"))
    ) {
      this.#request("CLIPBOARD_MANAGER", "SAVE_TARGETS", 0n);
      await display.next(new Deadline(HAND_OVER_MS), (event) => event.type === EVENT.selection);
    }
  }

  #checkSize(bytes: number): void {
    if (bytes > MAX_BYTES) {
      throw new AgentError({
        goal: "pass the clipboard's text",
        found: "it is over 8 MiB",
        hint: "Use a file.",
      });
    }
  }

  #owned(): boolean {
    return xlib().XGetSelectionOwner(this.display.pointer, this.display.atom("CLIPBOARD")) ===
      this.display.own;
  }

  #request(selection: string, target: string, property: bigint): void {
    const { display } = this;
    xlib().XConvertSelection(
      display.pointer,
      display.atom(selection),
      display.atom(target),
      property,
      display.own,
      0n,
    );
  }

  #serve(request: XEvent): void {
    const { display } = this;
    const requestor = request.long(SELECTION_REQUEST.requestor);
    const target = request.long(SELECTION_REQUEST.target);
    const types = TEXT_TYPES.map((type) => display.atom(type));
    let property = request.long(SELECTION_REQUEST.property) || target;
    if (target === display.atom("TARGETS")) {
      display.setProperty(requestor, property, display.atom("ATOM"), BigUint64Array.of(target, ...types));
    } else if (this.#content && types.includes(target)) {
      display.setProperty(requestor, property, target, this.#content);
    } else property = 0n;
    const reply = XEvent.of(EVENT.selection, {
      [X_EVENT.window]: requestor,
      [SELECTION_EVENT.selection]: request.long(SELECTION_REQUEST.selection),
      [SELECTION_EVENT.target]: target,
      [SELECTION_EVENT.property]: property,
      [SELECTION_EVENT.time]: request.long(SELECTION_REQUEST.time),
    });
    xlib().XSendEvent(display.pointer, requestor, 0, 0n, reply.bytes);
  }
}
