/** Runs a client's expressions on the script API, so that a client repeats none of its logic. */
import { isScope } from "../../api/scopes.ts";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { type Expression, MARKERS } from "./protocol.ts";

export class Expressions {
  /** The objects that expressions may start at. The first one is `agent`. */
  readonly #objects: object[] = [{}];

  constructor(private readonly callBack: (number: number, args: unknown[]) => Promise<unknown>) {}

  setAgent(agent: object): void {
    this.#objects[0] = agent;
  }

  /** Returns the value of the expression, in the form in which the client gets it. */
  async evaluate(expression: Expression): Promise<unknown> {
    return this.#encode(await this.#follow(expression));
  }

  /** Replaces each marker in the data with the value that it stands for. */
  decode(data: unknown): unknown {
    if (typeof data !== "object" || data === null || data instanceof Uint8Array) return data;
    if (Array.isArray(data)) return data.map((item) => this.decode(item));
    const { [MARKERS.regexp]: regexp, [MARKERS.function]: number, [MARKERS.expression]: expression } = Object(
      data,
    );
    if (regexp) return new RegExp(regexp[0], regexp[1]);
    if (expression) return this.#follow(expression);
    if (number !== undefined) {
      return (...args: unknown[]) => this.callBack(number, args.map((arg) => this.#encode(arg)));
    }
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.decode(value)]));
  }

  #follow({ start = 0, path }: Expression): unknown {
    let value: unknown = this.#objects[start];
    for (const [name, args] of path) {
      const owner = Object(value);
      if (!Object.hasOwn(owner, name)) {
        throw new AgentError({
          goal: `use ${quote(name)}`,
          found: "this version of agent does not have it",
          hint: "Install the same version of agent and of the client.",
          code: "usage",
        });
      }
      value = args ? owner[name](...args.map((arg) => this.decode(arg))) : owner[name];
    }
    return value;
  }

  /** A scope stays here, and the client gets its number. So does a function, as the method `run` of an object. */
  #encode(value: unknown): unknown {
    if (typeof value !== "function" && !isScope(value)) return value;
    const start = this.#objects.push(isScope(value) ? value : { run: value }) - 1;
    return { [MARKERS.expression]: { start, path: [] } };
  }
}
