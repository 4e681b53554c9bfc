const kate = agent.app("kate");
await kate.menu("File", "Open");
await kate.chooseFile("Lists/guest names.txt");
await kate.window(/guest names/).menu("Tools", "End of Line", "Windows/DOS");
await kate.menu("File", "Save");
