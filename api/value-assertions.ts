/** The assertions on plain values. Vitest's matchers decide them, and no object of that library reaches a script. */
import { inspect } from "node:util";
import { chai, JestChaiExpect } from "@vitest/expect";
import { AgentError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";

/** These work as in Jest and Vitest. `Result` is a promise after `resolves` and `rejects`. */
export interface ValueMatchers<Result> {
  readonly not: ValueMatchers<Result>;
  toBe(expected: unknown): Result;
  toEqual(expected: unknown): Result;
  toStrictEqual(expected: unknown): Result;
  toMatchObject(expected: object): Result;
  toContain(part: unknown): Result;
  toContainEqual(item: unknown): Result;
  toMatch(pattern: string | RegExp): Result;
  toHaveLength(length: number): Result;
  toHaveProperty(path: string | (string | number)[], value?: unknown): Result;
  toBeTruthy(): Result;
  toBeFalsy(): Result;
  toBeNull(): Result;
  toBeUndefined(): Result;
  toBeDefined(): Result;
  toBeNaN(): Result;
  toBeInstanceOf(type: abstract new (...args: never[]) => unknown): Result;
  toBeGreaterThan(limit: number | bigint): Result;
  toBeGreaterThanOrEqual(limit: number | bigint): Result;
  toBeLessThan(limit: number | bigint): Result;
  toBeLessThanOrEqual(limit: number | bigint): Result;
  toBeCloseTo(expected: number, digits?: number): Result;
  toThrow(expected?: string | RegExp | (abstract new (...args: never[]) => Error)): Result;
}

export interface ValueAssertions extends ValueMatchers<void> {
  /** Assertions on what the promise gives. */
  readonly resolves: ValueMatchers<Promise<void>>;
  /** Assertions on the error of the promise, which must fail. */
  readonly rejects: ValueMatchers<Promise<void>>;
}

// deno-fmt-ignore
const MATCHERS = [
  "toBe", "toEqual", "toStrictEqual", "toMatchObject", "toContain", "toContainEqual", "toMatch", "toHaveLength",
  "toHaveProperty", "toBeTruthy", "toBeFalsy", "toBeNull", "toBeUndefined", "toBeDefined", "toBeNaN",
  "toBeInstanceOf", "toBeGreaterThan", "toBeGreaterThanOrEqual", "toBeLessThan", "toBeLessThanOrEqual",
  "toBeCloseTo", "toThrow",
] as const;

type Matcher = typeof MATCHERS[number];
type Check = (value: unknown) => void;

chai.use(JestChaiExpect);

function shown(value: unknown): string {
  return inspect(value, { customInspect: false, depth: 6, maxStringLength: 2000 });
}

function failure(matcher: string, found: string, details?: string): AgentError {
  return new AgentError({ found: `expect(…).${matcher} failed: ${found}`, details });
}

function match(value: unknown, matcher: Matcher, args: unknown[], not: boolean): void {
  const assertion = not ? chai.expect(value).not : chai.expect(value);
  try {
    Reflect.apply(Reflect.get(assertion, matcher), assertion, args);
  } catch (error) {
    const [headline] = messageOf(error).split("\n");
    const { expected, actual, showDiff } = Object(error);
    // The library's own message cuts long values short, and marks that with an ellipsis.
    const isCut = showDiff && /…|\[ ?(Array|Object)|\{ Object/.test(headline);
    const details = isCut ? `Expected: ${shown(expected)}\nReceived: ${shown(actual)}` : undefined;
    throw failure(not ? `not.${matcher}` : matcher, headline, details);
  }
}

/** `apply` gets the value to the check, at once or when a promise has settled. */
function matchersFor<Result>(
  apply: (check: Check, matcher: Matcher) => Result,
  not = false,
): ValueMatchers<Result> {
  const methods = MATCHERS.map((matcher) => [
    matcher,
    (...args: unknown[]) => apply((value) => match(value, matcher, args, not), matcher),
  ]);
  return Object.defineProperty(Object.fromEntries(methods), "not", { get: () => matchersFor(apply, !not) });
}

async function rejectionOf(promise: unknown): Promise<unknown> {
  let value: unknown;
  try {
    value = await (typeof promise === "function" ? promise() : promise);
  } catch (error) {
    return error;
  }
  throw failure("rejects", `the promise gave ${quote(shown(value))}`);
}

export function expectValue(value: unknown): ValueAssertions {
  const direct = matchersFor((check, matcher): void => {
    // Most negated assertions, and `toBeTruthy`, would pass for any promise.
    if (value instanceof Promise) {
      throw new AgentError({
        goal: `check ${matcher}`,
        found: "the value is a promise",
        hint: "Put await before it, or use .resolves.",
      });
    }
    check(value);
  });
  const resolves = matchersFor(async (check): Promise<void> => check(await value));
  const rejects = matchersFor(async (check, matcher): Promise<void> => {
    const error = await rejectionOf(value);
    const rethrow = (): never => {
      throw error;
    };
    check(matcher === "toThrow" ? rethrow : error);
  });
  return withHelpfulMisses(Object.assign(direct, { resolves, rejects }));
}

/** An assertion for locators that is called on another value gets an error that says so. */
function withHelpfulMisses<Assertions extends { not: object }>(assertions: Assertions): Assertions {
  return new Proxy(assertions, {
    get(target, name): unknown {
      if (name === "not") return withHelpfulMisses(target.not as Assertions);
      if (name in target || !/^to(Be|Have|Contain|Match)/.test(String(name))) {
        return Reflect.get(target, name);
      }
      throw new AgentError({
        goal: `check ${String(name)}`,
        found: "expected a locator, window or app, since a plain value has no such assertion",
        hint: "Is an await missing?",
      });
    },
  });
}
