const impress = agent.app("soffice");
await impress.getByText("Slide 2").click();
await impress.menu("Slide", "Delete Slide");
await impress.menu("File", "Save");
