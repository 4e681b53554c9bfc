const kate = agent.app("kate");
await kate.menu("File", "Save As");
await kate.chooseFile("copy.txt");
