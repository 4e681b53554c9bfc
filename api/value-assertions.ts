/** The assertions on plain values. Vitest's matchers decide them, and no object of that library reaches a script. */
import { inspect } from "node:util";
import { chai, JestChaiExpect } from "@vitest/expect";
import { AgentError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";

/**
 * The matchers for plain values, which work as in Jest and Vitest. They check the value once, and throw an
 * {@link AgentError} if it does not match. `Result` is `void`, except after `resolves` and `rejects`, where
 * it is a promise that must be awaited.
 */
export interface ValueMatchers<Result> {
  /**
   * Negates the matcher that follows.
   *
   * @example
   * ```ts
   * agent.expect("Ada").not.toBe("Grace");
   * ```
   */
  readonly not: ValueMatchers<Result>;

  /**
   * Asserts that the value is identical to another one, as `Object.is` decides.
   *
   * @param expected - The expected value.
   * @example
   * ```ts
   * agent.expect(2 + 2).toBe(4);
   * ```
   */
  toBe(expected: unknown): Result;

  /**
   * Asserts that the value is deeply equal to another one. Properties that are `undefined` and the classes of
   * objects are ignored.
   *
   * @param expected - The expected value.
   * @example
   * ```ts
   * agent.expect({ name: "Ada", note: undefined }).toEqual({ name: "Ada" });
   * ```
   */
  toEqual(expected: unknown): Result;

  /**
   * Asserts that the value is deeply equal to another one, including the classes of objects and properties
   * that are `undefined`.
   *
   * @param expected - The expected value.
   * @example
   * ```ts
   * agent.expect({ name: "Ada", note: undefined }).not.toStrictEqual({ name: "Ada" });
   * ```
   */
  toStrictEqual(expected: unknown): Result;

  /**
   * Asserts that an object has at least the given properties, with equal values.
   *
   * @param expected - The properties that the object must have.
   * @example
   * ```ts
   * agent.expect({ name: "Ada", total: 12 }).toMatchObject({ total: 12 });
   * ```
   */
  toMatchObject(expected: object): Result;

  /**
   * Asserts that a string contains a substring, or that an array contains an identical item.
   *
   * @param part - The substring or the item.
   * @example
   * ```ts
   * agent.expect(["Apples", "Pears"]).toContain("Pears");
   * ```
   */
  toContain(part: unknown): Result;

  /**
   * Asserts that an array contains an item that is deeply equal to the given one.
   *
   * @param item - The expected item.
   * @example
   * ```ts
   * agent.expect([["Apples", "4"], ["Pears", "2"]]).toContainEqual(["Pears", "2"]);
   * ```
   */
  toContainEqual(item: unknown): Result;

  /**
   * Asserts that a string matches a RegExp or contains a substring.
   *
   * @param pattern - The RegExp or the substring.
   * @example
   * ```ts
   * agent.expect("Order A-17").toMatch(/A-\d+/);
   * ```
   */
  toMatch(pattern: string | RegExp): Result;

  /**
   * Asserts that a string or an array has a length.
   *
   * @param length - The expected value of the `length` property.
   * @example
   * ```ts
   * agent.expect(["Apples", "Pears"]).toHaveLength(2);
   * ```
   */
  toHaveLength(length: number): Result;

  /**
   * Asserts that an object has a property, and optionally that the property has a value.
   *
   * @param path - The name of the property, a path with dots, or an array of keys.
   * @param value - The expected value, which is compared deeply. By default any value is accepted.
   * @example
   * ```ts
   * agent.expect({ customer: { name: "Ada" } }).toHaveProperty("customer.name", "Ada");
   * ```
   */
  toHaveProperty(path: string | (string | number)[], value?: unknown): Result;

  /**
   * Asserts that the value counts as true in a condition.
   *
   * @example
   * ```ts
   * agent.expect("Ada").toBeTruthy();
   * ```
   */
  toBeTruthy(): Result;

  /**
   * Asserts that the value counts as false in a condition.
   *
   * @example
   * ```ts
   * agent.expect("").toBeFalsy();
   * ```
   */
  toBeFalsy(): Result;

  /**
   * Asserts that the value is `null`.
   *
   * @example
   * ```ts
   * agent.expect("Ada".match(/\d/)).toBeNull();
   * ```
   */
  toBeNull(): Result;

  /**
   * Asserts that the value is `undefined`.
   *
   * @example
   * ```ts
   * agent.expect([1, 2].find((number) => number > 2)).toBeUndefined();
   * ```
   */
  toBeUndefined(): Result;

  /**
   * Asserts that the value is not `undefined`.
   *
   * @example
   * ```ts
   * agent.expect([1, 2].find((number) => number > 1)).toBeDefined();
   * ```
   */
  toBeDefined(): Result;

  /**
   * Asserts that the value is `NaN`.
   *
   * @example
   * ```ts
   * agent.expect(Number("twelve")).toBeNaN();
   * ```
   */
  toBeNaN(): Result;

  /**
   * Asserts that the value is an instance of a class, as `instanceof` decides.
   *
   * @param type - The class.
   * @example
   * ```ts
   * agent.expect(new Date()).toBeInstanceOf(Date);
   * ```
   */
  toBeInstanceOf(type: abstract new (...args: never[]) => unknown): Result;

  /**
   * Asserts that a number is greater than a limit.
   *
   * @param limit - The lower limit, which is excluded.
   * @example
   * ```ts
   * agent.expect(12).toBeGreaterThan(10);
   * ```
   */
  toBeGreaterThan(limit: number | bigint): Result;

  /**
   * Asserts that a number is greater than a limit or equal to it.
   *
   * @param limit - The lower limit, which is included.
   * @example
   * ```ts
   * agent.expect(10).toBeGreaterThanOrEqual(10);
   * ```
   */
  toBeGreaterThanOrEqual(limit: number | bigint): Result;

  /**
   * Asserts that a number is less than a limit.
   *
   * @param limit - The upper limit, which is excluded.
   * @example
   * ```ts
   * agent.expect(8).toBeLessThan(10);
   * ```
   */
  toBeLessThan(limit: number | bigint): Result;

  /**
   * Asserts that a number is less than a limit or equal to it.
   *
   * @param limit - The upper limit, which is included.
   * @example
   * ```ts
   * agent.expect(10).toBeLessThanOrEqual(10);
   * ```
   */
  toBeLessThanOrEqual(limit: number | bigint): Result;

  /**
   * Asserts that a number is equal to another one, apart from a small rounding error.
   *
   * @param expected - The expected number.
   * @param digits - The number of decimal places to check. The default is 2, which accepts a difference of
   *   less than 0.005.
   * @example
   * ```ts
   * agent.expect(0.1 + 0.2).toBeCloseTo(0.3);
   * ```
   */
  toBeCloseTo(expected: number, digits?: number): Result;

  /**
   * Calls the value, which must be a function, and asserts that it throws. After `rejects`, the matcher
   * checks the error of the promise instead.
   *
   * @param expected - A part of the error's message, a RegExp for the message, or the error's class. By
   *   default any error is accepted.
   * @example
   * ```ts
   * agent.expect(() => JSON.parse("{")).toThrow(SyntaxError);
   * ```
   */
  toThrow(expected?: string | RegExp | (abstract new (...args: never[]) => Error)): Result;
}

/**
 * The assertions on a plain value, which {@link Agent.expect} returns. A matcher throws if the value is a
 * promise, unless it follows `resolves` or `rejects`.
 */
export interface ValueAssertions extends ValueMatchers<void> {
  /**
   * Waits for a promise, and applies the matcher that follows to its value. If the promise is rejected, the
   * assertion throws that error.
   *
   * @example
   * ```ts
   * await agent.expect(agent.fs.exists("orders.csv")).resolves.toBe(true);
   * ```
   */
  readonly resolves: ValueMatchers<Promise<void>>;

  /**
   * Waits for a promise, and applies the matcher that follows to its error. The assertion fails if the
   * promise is fulfilled.
   *
   * @example
   * ```ts
   * await agent.expect(agent.fs.readText("missing.txt")).rejects.toMatchObject({ code: "failed" });
   * ```
   */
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
