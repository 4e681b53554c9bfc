const geany = agent.app("geany");
await geany.menu("File", "Save As");
await geany.chooseFile("copy.txt");
