export const tools = {
  hold: {
    description: "Hold Shift and the left button for a while, where the pointer is.",
    inputSchema: { type: "object", properties: { ms: { type: "number" } }, required: ["ms"] },
    async run({ ms }) {
      await agent.keyboard.down("Shift");
      await agent.mouse.down();
      await agent.sleep(ms);
      await agent.mouse.up();
      await agent.keyboard.up("Shift");
    },
  },
};
