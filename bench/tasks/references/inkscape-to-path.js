const inkscape = agent.app("inkscape");
await inkscape.menu("Edit", "Select All");
await inkscape.menu("Path", "Object to Path");
await inkscape.menu("File", "Save As");
await inkscape.chooseFile("path.svg");
