const jedit = agent.app("java");
await jedit.menu("File", "Save As");
await jedit.chooseFile("copy.txt");
