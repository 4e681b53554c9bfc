const impress = agent.app("soffice");
await impress.menu("File", "Export As", "Export Directly as PDF");
await impress.chooseFile("talk.pdf");
