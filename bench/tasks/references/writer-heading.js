const writer = agent.app("soffice");
await writer.getByText("Outlook").click();
await writer.getByRole("combobox", { name: "Paragraph Style" }).select("Heading 2");
await writer.menu("File", "Save");
