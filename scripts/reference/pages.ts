/** The sources and the pages of the reference. A new interface of the script API needs a section here. */

export const SOURCES = [
  "api/*.ts",
  "api/types/*.ts",
  "core/{action,element,errors,geometry}.ts",
  "session/options.ts",
  "tools/results.ts",
];

export interface Section {
  /** The interface whose members the section describes. */
  name: string;
  /** The heading, if it is not the name. */
  title?: string;
  /** What stands before the dot when a script uses a member. */
  receiver: string;
  /** Base interfaces whose members are described as if the interface declared them. */
  includes?: string[];
}

export interface Page {
  /** The name of the file in docs/api/. */
  file: string;
  title: string;
  /** What the page covers, as the words that follow "This page describes". */
  subject: string;
  /** Pages of the manual on the same subject, by their link text and their path from docs/. */
  guides: Record<string, string>;
  sections: Section[];
}

export const PAGES: Page[] = [
  {
    file: "agent.md",
    title: "The agent",
    subject: "how a script starts programs, finds windows, runs commands and jobs, and asks a model",
    guides: { Scripting: "scripting.md", "Data jobs": "data-jobs.md", Tasks: "tasks.md" },
    sections: [{ name: "Agent", receiver: "agent", includes: ["System", "Steps", "Jobs", "Tasks"] }],
  },
  {
    file: "app-and-window.md",
    title: "Apps and windows",
    subject: "menus, file dialogs, OCR, and the methods that move and close windows",
    guides: { Scripting: "scripting.md", Controls: "controls.md" },
    sections: [
      { name: "TopLevel", title: "Methods of both", receiver: "app" },
      { name: "App", receiver: "app" },
      { name: "Window", receiver: "window" },
    ],
  },
  {
    file: "scope.md",
    title: "Finding elements",
    subject:
      "the `getBy` methods, snapshots, screenshots, keys and waiting, in an app, a window or a locator",
    guides: { Scripting: "scripting.md", Vision: "vision.md" },
    sections: [{ name: "Scope", receiver: "scope" }],
  },
  {
    file: "locator.md",
    title: "Locators",
    subject: "the methods that operate elements, read elements and tables, and narrow a locator",
    guides: { Actions: "actions.md", Controls: "controls.md" },
    sections: [{ name: "Locator", receiver: "locator" }, { name: "CellRange", receiver: "range" }],
  },
  {
    file: "assertions.md",
    title: "Assertions on the desktop",
    subject: "the assertions on locators, windows and apps, which retry until they hold",
    guides: { Scripting: "scripting.md", Testing: "testing.md" },
    sections: [{ name: "Assertions", receiver: "expect(scope)" }],
  },
  {
    file: "value-assertions.md",
    title: "Assertions on values",
    subject: "the matchers for strings, numbers, objects and promises",
    guides: { Testing: "testing.md" },
    sections: [
      { name: "ValueAssertions", receiver: "expect(value)" },
      { name: "ValueMatchers", receiver: "expect(value)" },
    ],
  },
  {
    file: "input.md",
    title: "Mouse, keyboard, clipboard and screen",
    subject: "the input and the screenshots that are not directed at a particular element",
    guides: { Actions: "actions.md", Vision: "vision.md" },
    sections: [
      { name: "Mouse", receiver: "mouse" },
      { name: "Keyboard", receiver: "keyboard" },
      { name: "Clipboard", receiver: "clipboard" },
      { name: "Screen", receiver: "screen" },
    ],
  },
  {
    file: "files.md",
    title: "Files and tables",
    subject: "the methods that read, write and search files, including CSV and XLSX tables",
    guides: { Files: "files.md", "Data jobs": "data-jobs.md" },
    sections: [{ name: "Files", receiver: "fs" }],
  },
  {
    file: "plugins.md",
    title: "Plugins",
    subject: "how a script uses the tools, resources and prompts of a plugin",
    guides: { "MCP servers": "mcp-client.md", "TypeScript plugins": "plugins-typescript.md" },
    sections: [{ name: "PluginHandle", receiver: "plugin" }],
  },
  {
    file: "test.md",
    title: "Tests",
    subject: "how a test file declares tests, groups and hooks",
    guides: { Testing: "testing.md" },
    sections: [{ name: "Test", receiver: "test" }, { name: "Describe", receiver: "describe" }],
  },
];

/** The page of types has these, and every type that a signature or a listed type refers to. */
export const TYPES_PAGE = { file: "types.md", always: ["AgentError", "AgentOptions"] };

/** Whether a section describes the methods of this interface. */
export function isApiObject(typeName: string): boolean {
  return PAGES.some(({ sections }) =>
    sections.some(({ name, includes = [] }) => name === typeName || includes.includes(typeName))
  );
}
