const linguist = agent.app("linguist");
await linguist.menu("File", "Release As");
await linguist.chooseFile("german.qm");
