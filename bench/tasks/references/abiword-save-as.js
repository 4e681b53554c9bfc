const abiword = agent.app("abiword");
await abiword.menu("File", "Save As");
await abiword.getByLabel("Save file as type").select(/Rich Text Format \(/);
await abiword.chooseFile("letter.rtf");
