/** The same three chores in an editor of each of three toolkits: Qt, GTK 3 and Swing. */
import { assertSame, type Task } from "../task.ts";

const LETTER = "Dear Ms Okafor,\n\nAcme Ltd thanks you for your order.\nAcme Ltd will ship it on Monday.\n";
const NAMES = "Mei\nAnn\nZoe\n";
const EDITOR_COMMANDS = { Kate: ["kate"], Geany: ["geany"], jEdit: ["jedit", "-nosplash", "-noserver"] };
const NO_TIPS = { ".jedit/properties": "tip.show=false\nfirstTime=false\n" };

export const EDITORS: Task[] = Object.entries(EDITOR_COMMANDS).flatMap(([application, command]): Task[] => {
  const [program] = command;
  const common = {
    application,
    // A later run of `agent` knows a Java program only as "java".
    grants: [`--allow-app=${program === "jedit" ? "java" : program}`, "--allow-read=.", "--allow-write=."],
    files: {
      "letter.txt": LETTER,
      "Lists/guest names.txt": NAMES,
      "copy.txt": "An older copy\n",
      ...NO_TIPS,
    },
    open: [...command, "letter.txt"],
  };
  return [{
    ...common,
    name: `${program}-replace`,
    prompt: 'In the open letter, replace every "Acme Ltd" by "Borealis GmbH", and save it.',
    check: (workspace) =>
      assertSame("the letter", workspace.read("letter.txt"), LETTER.replaceAll("Acme Ltd", "Borealis GmbH")),
  }, {
    ...common,
    name: `${program}-save-over`,
    prompt: "Save the open letter as ~/copy.txt, in place of the file that is there.",
    check: (workspace) => assertSame("the copy", workspace.read("copy.txt"), LETTER),
  }, {
    ...common,
    name: `${program}-line-ends`,
    prompt: 'Open "~/Lists/guest names.txt" in the editor, give it the line ends of Windows, and save it.',
    check: (workspace) =>
      assertSame("the list", workspace.read("Lists/guest names.txt"), NAMES.replaceAll("\n", "\r\n")),
  }];
});
