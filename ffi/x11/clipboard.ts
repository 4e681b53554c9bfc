import { Buffer } from "node:buffer";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { type Display, XEvent } from "./display.ts";
import { EVENT, PROPERTY_EVENT, SELECTION_EVENT, SELECTION_REQUEST, X_EVENT, xlib } from "./symbols.ts";

/** The property of our window into which the clipboard's owner writes the text. */
const TRANSFER_PROPERTY = "DESKHAND_CLIPBOARD";
const TEXT_TYPES = ["UTF8_STRING", "text/plain;charset=utf-8"];
/** The largest text that is passed. This size fits in one X request. */
const MAX_BYTES = 8 << 20;
const SAVE_TIMEOUT_MS = 1000;

/** On X the clipboard's text stays with its owner, who hands it to each program that pastes. */
export class Clipboard {
  #content?: Uint8Array<ArrayBuffer>;

  /** The middle button pastes the `PRIMARY` selection, which works like a second clipboard. */
  constructor(private readonly display: Display, private readonly selection: "CLIPBOARD" | "PRIMARY") {
    display.listen((event) => {
      const isRequest = event.type === EVENT.selectionRequest;
      if (isRequest && event.long(SELECTION_REQUEST.selection) === display.atom(selection)) {
        this.#serve(event);
      }
      if (event.type === EVENT.selectionClear && !this.#isOwner()) this.#content = undefined;
    });
  }

  async read(deadline: Deadline): Promise<string> {
    const { display } = this;
    this.#request(this.selection, "UTF8_STRING", display.atom(TRANSFER_PROPERTY));
    const reply = await this.#waitForOwner(deadline, (event) => event.type === EVENT.selection);
    if (!reply.long(SELECTION_EVENT.property)) return "";
    const { type, data } = display.property(display.ownWindow, TRANSFER_PROPERTY, true);
    const parts = type === display.atom("INCR")
      ? await this.#readIncrementally(deadline)
      : [new Uint8Array(data)];
    return Buffer.concat(parts).toString();
  }

  /** Reads a large text. Its owner writes the next part when the last is deleted, and ends with an empty part. */
  async #readIncrementally(deadline: Deadline): Promise<Uint8Array[]> {
    const { display } = this;
    const isNewPart = (event: XEvent): boolean =>
      event.type === EVENT.property && event.long(PROPERTY_EVENT.atom) === display.atom(TRANSFER_PROPERTY) &&
      !event.view.getInt32(PROPERTY_EVENT.deleted, true);
    const parts = [];
    let size = 0;
    while (true) {
      await this.#waitForOwner(deadline, isNewPart);
      const part = new Uint8Array(display.property(display.ownWindow, TRANSFER_PROPERTY, true).data);
      if (!part.length) return parts;
      parts.push(part);
      size += part.length;
      this.#checkSize(size);
    }
  }

  async #waitForOwner(deadline: Deadline, matches: (event: XEvent) => boolean): Promise<XEvent> {
    const event = await this.display.waitForEvent(deadline, matches);
    if (event) return event;
    throw new NoAnswer({ goal: "read the clipboard", found: "the program that holds it does not answer" });
  }

  write(text: string): void {
    const { display } = this;
    const content = new TextEncoder().encode(text);
    this.#checkSize(content.length);
    xlib().XSetSelectionOwner(display.pointer, display.atom(this.selection), display.ownWindow, 0n);
    if (!this.#isOwner()) {
      throw new AgentError({ goal: "set the clipboard", found: "another program took it at once" });
    }
    this.#content = content;
  }

  withdraw(): void {
    const { display } = this;
    this.#content = undefined;
    if (this.#isOwner()) xlib().XSetSelectionOwner(display.pointer, display.atom(this.selection), 0n, 0n);
  }

  /** Leaves the text with the desktop's clipboard manager, if it has one. */
  async close(): Promise<void> {
    const { display } = this;
    if (!this.#content || !display.alive) return;
    if (!xlib().XGetSelectionOwner(display.pointer, display.atom("CLIPBOARD_MANAGER"))) return;
    this.#request("CLIPBOARD_MANAGER", "SAVE_TARGETS", 0n);
    await display.waitForEvent(new Deadline(SAVE_TIMEOUT_MS), (event) => event.type === EVENT.selection);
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

  #isOwner(): boolean {
    return xlib().XGetSelectionOwner(this.display.pointer, this.display.atom(this.selection)) ===
      this.display.ownWindow;
  }

  #request(selection: string, target: string, property: bigint): void {
    const { display } = this;
    xlib().XConvertSelection(
      display.pointer,
      display.atom(selection),
      display.atom(target),
      property,
      display.ownWindow,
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
