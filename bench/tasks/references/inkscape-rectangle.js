const inkscape = agent.app("inkscape");
await inkscape.getByRole("radio", { name: /Create rectangles/ }).click();
const canvas = inkscape.getByRole("window");
await canvas.dragTo(canvas, { sourcePosition: { x: 400, y: 350 }, targetPosition: { x: 500, y: 420 } });
await inkscape.menu("File", "Save");
