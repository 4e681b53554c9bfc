await agent.fs.edit("server.ini", { oldText: "[admin]\nport = 8080", newText: "[admin]\nport = 9090" });
