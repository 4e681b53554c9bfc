const files = agent.app("nautilus");
await files.getByText("invoice 7.txt").dragTo(files.getByText("Archive"));
