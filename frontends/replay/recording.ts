/** Turns a person's clicks and keys in the granted programs into the steps of a script. */
import { Deadline, sleep } from "../../core/deadline.ts";
import type { ObservedInput, WindowInfo } from "../../core/driver.ts";
import { descendants, type Element, MENU_ITEM_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { contains, type Point } from "../../core/geometry.ts";
import { isModifier } from "../../core/keys.ts";
import { type Desktop, isManaged } from "../../desktop/desktop.ts";
import { nameOf, scopeFor } from "../../desktop/naming.ts";
import type { ControlPolicy } from "../../runtime/control-policy.ts";
import type { Subject } from "../../runtime/journal/steps.ts";
import { HIDDEN } from "../../runtime/secrets.ts";
import { matchesOcrText } from "../../vision/ocr/readings.ts";
import { controlAt, type Scene, sceneOf, surfaceAt } from "./scene.ts";
import type { RecordedAction } from "./script.ts";
import { completed, edits } from "./typing.ts";

type Press = Extract<ObservedInput, { kind: "button" }>;
type Key = Extract<ObservedInput, { kind: "key" }>;

interface Typing {
  subject: Subject;
  field?: Element;
  /** Each character, and when it came. */
  typed: { text: string; at: number }[];
}

const LOOK_MS = 3000;
/** Between looks, input is taken this often, so that a click is placed before the pointer moves on. */
const TICK_MS = 10;
const REST_MS = 150;
/** What a program is given to react, before its windows are compared. */
const REACT_MS = 250;
const DOUBLE_CLICK_MS = 400;
const DRAG_PIXELS = 12;

export class Recording {
  readonly deeds: RecordedAction[] = [];
  readonly #queue: { input: ObservedInput; at: number }[] = [];
  readonly #held = new Set<string>();
  #scene?: Scene;
  /** The subjects of the scene's window, and of the control under the pointer, named while they were there. */
  #scope?: Subject;
  #lastInput = 0;
  #typing?: Typing;
  #down?: Point & { deed: RecordedAction; element: Element; at: number };
  #menu?: { deed: RecordedAction; path: string[] };
  #dropDown?: RecordedAction;
  #frameClick?: { window: WindowInfo; scope: Subject };

  constructor(
    private readonly desktop: Desktop,
    private readonly options: {
      controls: ControlPolicy;
      onDeed(deed: RecordedAction): void;
      onNotice(line: string): void;
    },
  ) {}

  /** Records until the signal aborts. `onReady` is called once input can be named. */
  async run(signal: AbortSignal, onReady: () => void): Promise<void> {
    const watcher = (input: ObservedInput): void =>
      void (input.kind !== "pointer" && this.#queue.push({ input, at: performance.now() }));
    const deadline = (): Deadline => new Deadline(LOOK_MS);
    const ticking = (async () => {
      for (; !signal.aborted; await sleep(TICK_MS)) await this.desktop.driver.pointer(deadline());
    })();
    await this.#look(deadline());
    this.desktop.shared.inputListeners.add(watcher);
    onReady();
    const told = new WeakSet<RecordedAction>();
    for (let looked = 0, ending = false; !ending;) {
      ending = signal.aborted;
      await Promise.race([ticking, sleep(TICK_MS)]);
      while (this.#queue.length) await this.#take(deadline(), this.#queue.shift()!);
      if (!ending && performance.now() - looked < (looked < this.#lastInput + 1000 ? TICK_MS : REST_MS)) {
        continue;
      }
      await this.#look(deadline());
      looked = performance.now();
      if (ending) this.#endTyping();
      const mayChange = this.#menu || this.#dropDown || performance.now() - this.#lastInput < REACT_MS;
      for (const deed of this.deeds.slice(0, mayChange && !ending ? -1 : undefined)) {
        if (!told.has(deed)) this.options.onDeed(deed);
        told.add(deed);
      }
    }
    this.desktop.shared.inputListeners.delete(watcher);
  }

  #add(tool: string, args: Record<string, unknown>, subject: Subject, name = ""): RecordedAction {
    const change = tool !== "gui_wait";
    const deed = {
      tool,
      step: {
        arguments: args,
        change,
        check: !change,
        subjects: [subject],
        risk: this.options.controls.risk(name),
      },
    };
    this.deeds.push(deed);
    return deed;
  }

  #drop(deed?: RecordedAction): void {
    if (deed && this.deeds.includes(deed)) this.deeds.splice(this.deeds.indexOf(deed), 1);
  }

  /** The scene stays as it was, if its window goes meanwhile or input has come that is about it. */
  async #look(deadline: Deadline, wanted?: WindowInfo): Promise<void> {
    const { desktop } = this;
    try {
      const all = (await desktop.windows(deadline)).filter(({ names }) => desktop.grants.allowsApp(names));
      const window = wanted ?? all.find((one) => one.active && isManaged(one));
      const scene = window && await sceneOf(desktop, deadline, window);
      const scope = window && { target: await scopeFor(desktop, deadline, { window }) };
      if (this.#queue.length && !wanted && this.#scene) return;
      const old = this.#scene?.window;
      if (old?.id !== window?.id) this.#windowChanged(all, old, window);
      const field = this.#typing?.field && scene &&
        descendants(scene.root).find(({ id }) => id === this.#typing!.field!.id);
      if (this.#typing?.field && !field) this.#endTyping();
      [this.#scene, this.#scope] = [scene, scope];
    } catch (error) {
      if (!(error instanceof AgentError) || error.code === "failed") throw error;
    }
  }

  #windowChanged(all: WindowInfo[], old?: WindowInfo, now?: WindowInfo): void {
    this.#endTyping();
    const titled = ({ names, pid, title }: WindowInfo): Subject => ({
      target: { app: names[0], pid, window: title, steps: [] },
    });
    const gone = old && !all.some(({ id }) => id === old.id);
    if (gone && this.#frameClick?.window.id === old.id) {
      this.#add("gui_window", { action: "close" }, this.#frameClick.scope);
    } else if (gone && old.title) this.#add("gui_wait", { state: "hidden" }, titled(old));
    if (!gone && now?.kind === "dialog" && now.title && this.deeds.length) {
      this.#add("gui_wait", {}, titled(now));
    }
  }

  async #take(deadline: Deadline, { input, at }: { input: ObservedInput; at: number }): Promise<void> {
    if (input.kind === "key" && isModifier(input.key)) {
      return void this.#held[input.down ? "add" : "delete"](input.key);
    }
    if (input.kind === "button") {
      await (input.down ? this.#press(deadline, input, at) : this.#release(deadline, input));
    } else if (input.kind === "key" && input.down) await this.#key(deadline, input, at);
    if (input.kind === "button" || input.kind === "key" && input.down) this.#lastInput = at;
  }

  async #name(deadline: Deadline, { window, root }: Scene, element: Element): Promise<Subject> {
    const { target, traits } = await nameOf(this.desktop, deadline, { window, element }, root);
    // By now the click may have opened or closed a window.
    return { target: { ...this.#scope!.target, steps: target.steps }, traits };
  }

  async #press(deadline: Deadline, press: Press, at: number): Promise<void> {
    const { desktop } = this;
    const [last, before] = [this.#down, this.#scene];
    const near = last && Math.hypot(last.x - press.x, last.y - press.y) < DRAG_PIXELS &&
      at - last.at < DOUBLE_CLICK_MS;
    if (
      near && last.deed.tool === "gui_click" && last.element.role !== "button" &&
      last.deed === this.deeds.at(-1)
    ) {
      return void (last.deed.step.arguments!.count = 2);
    }
    this.#down = this.#frameClick = undefined;
    // A look from before the last input may lack the menu that this is about, and controls act only at the release.
    const windows = before && before.at > this.#lastInput ? before.windows : await desktop.windows(deadline);
    const surface = surfaceAt({ windows }, press);
    if (!surface || !desktop.grants.allowsApp(surface.names)) return this.#endTyping();
    const window = isManaged(surface) ? surface : before?.window;
    if (window && (windows !== before?.windows || window.id !== before.window.id)) {
      await this.#look(deadline, window);
    }
    this.#endTyping();
    const scene = [this.#scene, before].find((one) => one && controlAt(one, press));
    if (!contains(surface.bounds, press)) {
      return void (this.#frameClick = this.#scope && { window: surface, scope: this.#scope });
    }
    if (!scene) {
      if (this.#menu || this.#dropDown) return this.#leaveMenus();
      return this.options.onNotice(
        "That click is left out: nothing there has a name. Use the keyboard, or add a getByImage by hand.",
      );
    }
    const element = controlAt(scene, press)!;
    const deed = await this.#click(deadline, scene, element, press);
    this.#down = deed && { ...press, deed, element, at };
  }

  /** A menu or drop-down that was opened and left is no step. */
  #leaveMenus(): void {
    for (const deed of [this.#menu?.deed, this.#dropDown]) this.#drop(deed);
    this.#menu = this.#dropDown = undefined;
  }

  async #click(
    deadline: Deadline,
    scene: Scene,
    element: Element,
    { button }: Press,
  ): Promise<RecordedAction | undefined> {
    const { role, name, states } = element;
    if (states.includes("disabled")) return;
    const inPopup = scene.inPopup.has(element);
    const opener = this.deeds.at(-1);
    const dropDown = this.#dropDown;
    if (inPopup && dropDown) {
      this.#drop(dropDown);
      this.#dropDown = undefined;
      return this.#add("gui_select", { value: name }, dropDown.step.subjects![0], name);
    }
    if (inPopup && this.#menu) {
      this.#menu.path.push(name);
      this.#menu.deed.step.risk ??= this.options.controls.risk(name);
      return this.#menu.deed;
    }
    if (
      inPopup && element.foundBy && opener?.tool === "gui_click" && opener.step.arguments!.button === "left"
    ) {
      // By sight, a menu's title and a drop-down are known as such only now.
      const [subject] = opener.step.subjects!;
      this.#drop(opener);
      if (subject.traits!.role === "button" && subject.traits!.between[0]) {
        return this.#add("gui_select", { value: name }, subject, name);
      }
      const path = [subject.traits!.name, name];
      return (this.#menu = { path, deed: this.#add("gui_menu", { path }, this.#scope!, name) }).deed;
    }
    if (this.#dropDown || this.#menu?.path.length === 1 && !inPopup) this.#leaveMenus();
    this.#menu = undefined;
    if (MENU_ITEM_ROLES.has(role)) {
      const path = [name];
      return (this.#menu = { path, deed: this.#add("gui_menu", { path }, this.#scope!, inPopup ? name : "") })
        .deed;
    }
    const subject = await this.#name(deadline, scene, element);
    const plain = button === "left" && !this.#held.size;
    if (plain && (role === "checkbox" || role === "radio")) {
      return this.#add("gui_fill", { value: role === "radio" || !states.includes("checked") }, subject, name);
    }
    const deed = this.#add(
      "gui_click",
      { button, modifiers: [...this.#held] },
      subject,
      role === "textbox" ? "" : name,
    );
    if (plain && role === "combobox") this.#dropDown = deed;
    return deed;
  }

  async #release(deadline: Deadline, release: Press): Promise<void> {
    const [down, scene] = [this.#down, this.#scene];
    if (
      !down || !scene || down.deed.tool !== "gui_click" ||
      Math.hypot(down.x - release.x, down.y - release.y) < DRAG_PIXELS
    ) return;
    const onto = controlAt(scene, release);
    if (down.element.role === "slider") {
      await sleep(REACT_MS);
      const [now] = await this.desktop.driver.inspect(deadline, [down.element.id], { value: 100 });
      if (now?.range) {
        Object.assign(down.deed, { tool: "gui_fill" }).step.arguments = { value: now.range.now };
      }
    } else if (
      onto && onto.id !== down.element.id && !["button", "textbox", "combobox"].includes(down.element.role)
    ) {
      down.deed.tool = "gui_drag";
      down.deed.step.subjects!.push(await this.#name(deadline, scene, onto));
    }
  }

  async #key(deadline: Deadline, { key, text }: Key, at: number): Promise<void> {
    const command = ["Control", "Alt", "Meta"].some((modifier) => this.#held.has(modifier)) &&
      !(this.#held.has("Control") && this.#held.has("Alt") && text && text !== key.toUpperCase() &&
        text !== key);
    const character = !command && text && /^\P{C}+$/u.test(text) ? text : undefined;
    const chord = [...this.#held, key === " " ? "Space" : key].join("+");
    const active = (await this.desktop.windows(deadline)).find((window) => window.active);
    // The first key after a click or a Tab goes to where the focus is now.
    if (
      !this.#typing && active && this.desktop.grants.allowsApp(active.names) &&
      (character || active.id !== this.#scene?.window.id && this.#scene?.at! < this.#lastInput)
    ) {
      await this.#look(deadline, active);
    }
    const scene = this.#scene;
    // The focus may have just moved to a program that is not granted.
    if (!scene || !key || character && active?.id !== scene.window.id || this.#held.size > 2) return;
    const field = this.#typing?.field ??
      descendants(scene.root).findLast(({ role, states }) =>
        states.includes("focused") && (role === "textbox" || role === "spinbutton")
      ) ??
      (this.#down?.element.foundBy && this.#down.element.role === "textbox" &&
          this.#down.deed === this.deeds.at(-1)
        ? this.#down.element
        : undefined);
    const known = field && !field.foundBy;
    if (character || known && edits(chord, field.states.includes("multiline"))) {
      if (field && this.#down?.element.id === field.id && this.#down.deed === this.deeds.at(-1)) {
        this.#drop(this.#down.deed);
      }
      this.#typing ??= {
        field,
        typed: [],
        subject: field ? await this.#name(deadline, scene, field) : this.#scope!,
      };
      if (character) this.#typing.typed.push({ text: character, at });
      // What such a key does is known only by reading the field.
      else await sleep(TICK_MS * 3).then(() => this.#look(deadline, scene.window));
      return;
    }
    if (key === "Backspace" && this.#typing?.typed.pop()) return;
    this.#endTyping();
    if (key === "Escape" && (this.#dropDown || this.#menu?.path.length === 1)) return this.#leaveMenus();
    this.#menu = this.#dropDown = this.#down = undefined;
    this.#add("gui_press", { keys: chord }, this.#scope!);
  }

  #endTyping(): void {
    if (!this.#typing) return;
    const [{ field, typed, subject }, scene] = [this.#typing, this.#scene!];
    this.#typing = undefined;
    const since = (at: number): string => typed.filter((key) => key.at > at).map(({ text }) => text).join("");
    if (field?.states.includes("password")) return void this.#add("gui_fill", { value: HIDDEN }, subject);
    const shown = [...scene.details].map(([{ id, name }, details]) => ({ id, name, value: details?.value }));
    if (field && !field.foundBy) {
      const read = shown.find(({ id }) => id === field.id)?.value ?? "";
      return void this.#add("gui_fill", { value: completed(read, since(scene.at - TICK_MS * 5)) }, subject);
    }
    // Where the tree does not say what has the focus, a text that does not show may be a password.
    const head = since(0).trim().slice(0, 3);
    const visible = shown.some(({ name, value = "" }) =>
      [name, value].some((text) =>
        text.toLowerCase().includes(head.toLowerCase()) || matchesOcrText(since(0), text)
      )
    );
    const blind = field || !descendants(scene.root).some(({ states }) => states.includes("focused"));
    if (typed.length) this.#add("gui_type", { value: blind && !visible ? HIDDEN : since(0) }, subject);
  }
}
