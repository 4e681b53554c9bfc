const inkscape = agent.app("inkscape");
await inkscape.menu("Edit", "Select All");
await inkscape.getByLabel("X").fill("150");
await inkscape.menu("File", "Save");
