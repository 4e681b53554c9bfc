/**
 * The side channel, over which a form tells what its own model holds. It does not involve accessibility.
 *
 * A form builds itself from one description for each control: `column|kind|way|label|initial|option,option`.
 * It connects to the runner on loopback, a native form by TCP and a page by WebSocket, and takes these lines:
 *
 *     report          changes nothing
 *     reset           restores the initial values, the rows and the focus, and closes the dialog
 *     arm NAME N      starts a disturbance after N typed characters, or at once if N is 0
 *
 * The form answers each from its event loop, once it has handled the input that was waiting. The answer is a
 * URL query with each value by its label, and an `event` for each command since the last reset.
 */
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { Deadline } from "../../core/deadline.ts";
import type { Control } from "./form.ts";

export interface Report {
  values: Record<string, string>;
  /** The button presses, menu commands, double clicks and dialog answers, in order. */
  events: string[];
  /** What the form adds to explain a failure. */
  notes: string[];
}

const ANSWER_TIMEOUT_MS = 60_000;
const PAGE_FILES: Record<string, [file: string, type: string]> = {
  "/": ["form.html", "text/html"],
  "/form.js": ["form.js", "text/javascript"],
};

export function describeControl({ column, kind, way, label, initial, options }: Control): string {
  return [column, kind, way, label, initial, options.join(",")].join("|");
}

function parseReport(line: string): Report {
  const query = new URLSearchParams(line);
  const entries = query.getAll("event");
  query.delete("event");
  return {
    values: Object.fromEntries(query),
    events: entries.filter((entry) => !entry.startsWith("note ")),
    notes: entries.filter((entry) => entry.startsWith("note ")).map((entry) => entry.slice("note ".length)),
  };
}

/** The form has crashed, closed or hung. */
export class FormLost extends Error {}

export class Channel implements AsyncDisposable {
  port = 0;
  readonly #connection = Promise.withResolvers<(line: string) => void>();
  readonly #resources = new AsyncDisposableStack();
  #answer?: PromiseWithResolvers<string>;

  static async forNativeForm(): Promise<Channel> {
    const channel = new Channel();
    const server = createServer({ noDelay: true }, (socket) => {
      channel.#resources.defer(() => void socket.destroy());
      createInterface({ input: socket })
        .on("line", (line) => channel.#answer?.resolve(line))
        .on("error", () => {});
      socket.on("close", () => channel.#onClose());
      channel.#connection.resolve((line) => socket.closed ? channel.#onClose() : socket.write(`${line}\n`));
    });
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    channel.#resources.defer(() => void server.close());
    channel.port = (server.address() as { port: number }).port;
    return channel;
  }

  /** Also serves the page. */
  static forPage(controls: Control[]): Channel {
    const channel = new Channel();
    const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
      const { pathname, hostname } = new URL(request.url);
      if (hostname !== "127.0.0.1") return new Response(null, { status: 403 });
      if (pathname === "/controls") return Response.json(controls.map(describeControl));
      if (pathname === "/channel") {
        const { socket, response } = Deno.upgradeWebSocket(request);
        socket.onopen = () => channel.#connection.resolve((line) => socket.send(line));
        socket.onmessage = ({ data }) => channel.#answer?.resolve(data);
        socket.onclose = () => channel.#onClose();
        return response;
      }
      if (!Object.hasOwn(PAGE_FILES, pathname)) return new Response(null, { status: 404 });
      const [file, type] = PAGE_FILES[pathname];
      const content = Deno.readFileSync(new URL(`programs/${file}`, import.meta.url));
      return new Response(content, { headers: { "content-type": type } });
    });
    channel.#resources.use(server);
    channel.port = server.addr.port;
    return channel;
  }

  #onClose(): void {
    this.#answer?.reject(new FormLost("Cannot ask the form: it has closed the side channel."));
  }

  async ask(request: string): Promise<Report> {
    const deadline = new Deadline(ANSWER_TIMEOUT_MS);
    const send = await deadline.race(this.#connection.promise);
    const answer = this.#answer = Promise.withResolvers<string>();
    send?.(request);
    const line = await deadline.race(answer.promise);
    if (line === undefined) throw new FormLost(`Cannot ask the form to ${request}: it does not answer.`);
    return parseReport(line);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }
}
