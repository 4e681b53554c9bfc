import { AgentError, messageOf } from "../../core/errors.ts";
import { nearest, quote } from "../../core/text.ts";
import type { Source } from "../protocol.ts";
import { frameUrl, pointAtLine } from "./report.ts";
import type { StaticImport } from "./syntax.ts";
import { type ModuleFunction, ParseError, transpile, type Transpiled } from "./transpile.ts";
import { trapUnknownNames } from "./unknown-names.ts";

interface Module extends Transpiled {
  source: Source;
  exports: object;
  dependencies: Map<string, Module>;
  evaluation?: Promise<unknown>;
}

/** Turns code that was given as text into JavaScript, which may `return`. Line numbers stay the same. */
type Rewrite = (text: string) => string;

function compile(source: Source, rewrite?: Rewrite): Transpiled {
  try {
    if (rewrite) return transpile(rewrite(source.text), { typescript: false, returns: true });
    if (!source.path.endsWith(".json")) {
      return transpile(source.text, { typescript: !/\.m?js$/.test(source.path) });
    }
    const value: unknown = JSON.parse(source.text);
    const code = "((exports, _, { literals }) => async () => { exports.default = literals[0](); })";
    return { code, imports: [], exported: ["default"], literals: [() => value] };
  } catch (error) {
    const line = error instanceof ParseError
      ? error.line
      : Number(/\(line (\d+)/.exec(messageOf(error))?.[1] ?? 1);
    throw pointAtLine(new SyntaxError(messageOf(error)), source, line);
  }
}

function checkNames({ specifier, names }: StaticImport, { exported }: Module): void {
  if (!exported) return;
  const missing = names.find((name) => !exported.includes(name));
  if (!missing) return;
  const [near] = nearest(missing, exported);
  throw new AgentError({
    goal: `import ${quote(missing)}`,
    found: `${quote(specifier)} has no such export`,
    hint: near ? `The nearest is ${quote(near)}.` : undefined,
  });
}

/** Loads and evaluates a script's modules in its Compartment, each one once. */
export class Modules {
  /** Every source met so far by its path, including the sources that do not parse. */
  readonly sources = new Map<string, Source>();
  readonly #modules = new Map<string, Module>();

  constructor(
    private readonly compartment: Compartment,
    private readonly read: (specifier: string, from: string) => Promise<Source>,
  ) {}

  /** Nothing runs until all that the module imports has been read and parsed. */
  async run(source: Source): Promise<object> {
    const module = this.#moduleOf(source);
    await this.#link(module, new Set());
    await this.#evaluate(module, []);
    return module.exports;
  }

  /** Runs code that was given as text, and gives what it returns. */
  async runText(source: Source, rewrite: Rewrite): Promise<unknown> {
    const module = this.#moduleOf(source, rewrite);
    await this.#link(module, new Set());
    await this.#evaluate(module, []);
    return await module.evaluation;
  }

  #moduleOf(source: Source, rewrite?: Rewrite): Module {
    const known = this.#modules.get(source.path);
    if (known) return known;
    this.sources.set(source.path, source);
    const exports = Object.defineProperty({}, "__esModule", { value: true });
    const module: Module = { ...compile(source, rewrite), source, exports, dependencies: new Map() };
    this.#modules.set(source.path, module);
    return module;
  }

  async #link(module: Module, visited: Set<Module>): Promise<void> {
    if (visited.has(module) || module.evaluation) return;
    visited.add(module);
    for (const staticImport of module.imports) {
      const fail = (error: unknown): never => {
        throw pointAtLine(error as Error, module.source, staticImport.line);
      };
      const dependency = this.#moduleOf(
        await this.read(staticImport.specifier, module.source.path).catch(fail),
      );
      try {
        checkNames(staticImport, dependency);
      } catch (error) {
        fail(error);
      }
      module.dependencies.set(staticImport.specifier, dependency);
      await this.#link(dependency, visited);
    }
  }

  async #evaluate(module: Module, importers: Module[]): Promise<void> {
    if (importers.includes(module)) return;
    module.evaluation ??= this.#evaluateWithDependencies(module, importers);
    await module.evaluation;
  }

  async #evaluateWithDependencies(module: Module, importers: Module[]): Promise<unknown> {
    for (const dependency of module.dependencies.values()) {
      await this.#evaluate(dependency, [...importers, module]);
    }
    return await this.#instantiate(module)();
  }

  #instantiate({ code, source, exports, dependencies, literals, names }: Module): () => Promise<unknown> {
    if (names) trapUnknownNames(this.compartment.globalThis, names);
    const make: ModuleFunction = this.compartment.evaluate(`${code}\n//# sourceURL=${frameUrl(source)}`, {
      // Here `eval` is the Compartment's own, which is as confined as the script.
      __rejectSomeDirectEvalExpressions__: false,
    });
    const require = (specifier: string): object => {
      const dependency = dependencies.get(specifier);
      if (dependency) return dependency.exports;
      throw new AgentError({
        goal: `require ${quote(String(specifier))}`,
        found: "a script is an ES module",
        hint: "Use import.",
      });
    };
    return make(exports, require, {
      literals,
      load: async (specifier) => await this.run(await this.read(String(specifier), source.path)),
      meta: {
        url: source.url,
        filename: source.path,
        dirname: source.path.replace(/[\\/][^\\/]*$/, ""),
        main: this.sources.keys().next().value === source.path,
      },
    });
  }
}
