const geany = agent.app("geany");
await geany.menu("File", "Open");
await geany.chooseFile("Lists/guest names.txt");
await geany.window(/guest names/).menu("Document", "Set Line Endings", /CR\/LF/);
await geany.menu("File", "Save");
