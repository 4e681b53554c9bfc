import { AgentError, messageOf } from "../../core/errors.ts";
import { nearest, quote } from "../../core/text.ts";
import type { ImportRequest, Source } from "../protocol.ts";
import { frameUrl, pointAtLine } from "./report.ts";
import type { StaticImport } from "./syntax.ts";
import { type ModuleFunction, ParseError, transpile, type Transpiled } from "./transpile.ts";
import { trapUnknownNames, withoutTraps } from "./unknown-names.ts";

interface Module extends Transpiled {
  source: Source;
  /** A CommonJS module may replace this. */
  exports: unknown;
  dependencies: Map<string, Module>;
  /** Why a module that this one may require cannot be had. The error is thrown only if it does require it. */
  missing: Map<string, unknown>;
  /** Set for a CommonJS module that has begun to run. */
  hasBegun?: boolean;
  evaluation?: Promise<unknown>;
}

const NODE_GLOBALS = ["Buffer", "process"];

/** Turns code that was given as text into JavaScript, which may `return`. Line numbers stay the same. */
type Rewrite = (text: string) => string;

function compile(source: Source, rewrite?: Rewrite): Transpiled {
  try {
    if (rewrite) return transpile(rewrite(source.text), { typescript: false, returns: true });
    if (!source.path.endsWith(".json")) {
      const mayBeCommonJs = source.path.endsWith(".cjs") ||
        source.inPackage && !/\.m[jt]s$/.test(source.path);
      return transpile(source.text, { typescript: !/\.[cm]?js$/.test(source.path), mayBeCommonJs });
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

/** The names of a CommonJS module, and those behind an `export *`, are known only when the module has run. */
function checkNames(importer: Module, { specifier, names, line }: StaticImport, exported: string[]): void {
  const missing = names.find((name) => !exported.includes(name));
  if (!missing) return;
  const [near] = nearest(missing, exported);
  const error = new AgentError({
    goal: `import ${quote(missing)}`,
    found: `${quote(specifier)} has no such export`,
    hint: near ? `The nearest is ${quote(near)}.` : undefined,
  });
  throw pointAtLine(error, importer.source, line);
}

function namesOfExports(exports: unknown): string[] {
  const names = ["default", ...Object.getOwnPropertyNames(Object(exports))];
  // An instance of a class may be exported, with its methods.
  return [...names, ...Object.getOwnPropertyNames(Object.getPrototypeOf(Object(exports)) ?? {})];
}

/** What `import()` gives for a CommonJS module. */
function asNamespace(exports: unknown): object {
  return Object(exports).__esModule ? exports as object : { ...Object(exports), default: exports };
}

/** Loads and evaluates a script's modules in its Compartment, each one once. */
export class Modules {
  /** Every source met so far by its path, including the sources that do not parse. */
  readonly sources = new Map<string, Source>();
  readonly #modules = new Map<string, Module>();
  #packageGlobal?: object;

  constructor(
    private readonly compartment: Compartment,
    private readonly read: (request: ImportRequest) => Promise<Source>,
  ) {}

  /** Nothing runs until all that the module imports has been read and parsed. */
  async run(source: Source): Promise<object> {
    const module = this.#moduleOf(source);
    await this.#link(module, new Set());
    await this.#evaluate(module, []);
    return asNamespace(module.exports);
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
    const compiled = compile(source, rewrite);
    const exports = compiled.requires ? {} : Object.defineProperty({}, "__esModule", { value: true });
    const module: Module = { ...compiled, source, exports, dependencies: new Map(), missing: new Map() };
    this.#modules.set(source.path, module);
    return module;
  }

  async #link(module: Module, visited: Set<Module>): Promise<void> {
    if (visited.has(module) || module.evaluation) return;
    visited.add(module);
    const from = module.source.path;
    for (const staticImport of module.imports) {
      const { specifier, line } = staticImport;
      const source = await this.read({ specifier, from }).catch((error) => {
        throw pointAtLine(error, module.source, line);
      });
      const dependency = this.#moduleOf(source);
      if (dependency.exported) checkNames(module, staticImport, dependency.exported);
      module.dependencies.set(specifier, dependency);
      await this.#link(dependency, visited);
    }
    // `require` cannot wait for the host, so all that it may ask for is read now.
    for (const specifier of module.requires ?? []) {
      try {
        const dependency = this.#moduleOf(await this.read({ specifier, from, byRequire: true }));
        await this.#link(dependency, visited);
        module.dependencies.set(specifier, dependency);
      } catch (error) {
        module.missing.set(specifier, error);
      }
    }
  }

  async #evaluate(module: Module, importers: Module[]): Promise<void> {
    if (importers.includes(module)) return;
    module.evaluation ??= this.#evaluateWithDependencies(module, importers);
    await module.evaluation;
  }

  async #evaluateWithDependencies(module: Module, importers: Module[]): Promise<unknown> {
    const chain = [...importers, module];
    for (const dependency of this.#prerequisitesOf(module)) await this.#evaluate(dependency, chain);
    if (module.requires) return this.#runCommonJs(module);
    for (const staticImport of module.source.inPackage ? [] : module.imports) {
      const dependency = module.dependencies.get(staticImport.specifier)!;
      if (!dependency.exported && !chain.includes(dependency)) {
        checkNames(module, staticImport, namesOfExports(dependency.exports));
      }
    }
    return await this.#instantiate(module)();
  }

  /**
   * The modules that must run before this one. A CommonJS module runs the CommonJS modules below it when it
   * requires them, but cannot wait for an ES module.
   */
  #prerequisitesOf(module: Module, visited = new Set([module])): Module[] {
    return [...module.dependencies.values()].flatMap((dependency) => {
      if (!module.requires || !dependency.requires) return [dependency];
      if (visited.has(dependency)) return [];
      return this.#prerequisitesOf(dependency, visited.add(dependency));
    });
  }

  #runCommonJs(module: Module): unknown {
    if (module.hasBegun) return module.exports;
    module.hasBegun = true;
    try {
      this.#instantiate(module).call(module.exports);
    } catch (error) {
      module.hasBegun = false;
      throw error;
    }
    return module.exports;
  }

  #require(module: Module, specifier: string): unknown {
    const dependency = module.dependencies.get(specifier);
    if (dependency?.requires) return this.#runCommonJs(dependency);
    if (dependency) {
      const givesJson = module.requires && dependency.source.path.endsWith(".json");
      return givesJson ? Object(dependency.exports).default : dependency.exports;
    }
    const missing = module.missing.get(specifier);
    // A new error has the place of this call in its stack.
    if (missing) throw missing instanceof AgentError ? missing.with({}) : missing;
    const reason = module.requires
      ? { found: "only a name that stands in the code as a plain text can be required" }
      : { found: "a script is an ES module", hint: "Use import." };
    throw new AgentError({ goal: `require ${quote(String(specifier))}`, ...reason });
  }

  #instantiate(module: Module): () => unknown {
    const { code, source, literals, names } = module;
    const { globalThis: global } = this.compartment;
    // A package may look for a missing global in any way, so only its plain uses of Node's globals are trapped.
    const used = source.inPackage ? names?.used.filter((name) => NODE_GLOBALS.includes(name)) : names?.used;
    if (names && used) trapUnknownNames(global, { ...names, used });
    const make: ModuleFunction = this.compartment.evaluate(`${code}\n//# sourceURL=${frameUrl(source)}`, {
      // Here `eval` is the Compartment's own, which is as confined as the script.
      __rejectSomeDirectEvalExpressions__: false,
    });
    return make(module.exports as object, (specifier) => this.#require(module, specifier), {
      literals,
      global: this.#packageGlobal ??= withoutTraps(global),
      module: {
        get exports(): unknown {
          return module.exports;
        },
        set exports(value) {
          module.exports = value;
        },
      },
      load: async (specifier) =>
        await this.run(await this.read({ specifier: String(specifier), from: source.path })),
      meta: {
        url: source.url,
        filename: source.path,
        dirname: source.path.replace(/[\\/][^\\/]*$/, ""),
        main: this.sources.keys().next().value === source.path,
      },
    });
  }
}
