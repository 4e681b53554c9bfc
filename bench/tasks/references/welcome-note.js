await agent.fs.writeText("welcome.md", "# Welcome\n\nWe are glad to have you with us, Mei.\n");
await agent.open("welcome.md");
await agent.window(/welcome\.md/).waitFor();
