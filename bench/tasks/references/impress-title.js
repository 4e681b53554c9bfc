const impress = agent.app("soffice");
await impress.getByText("Welcome").fill("Good morning");
await impress.menu("File", "Save");
