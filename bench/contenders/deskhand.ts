import { descendants } from "../../desktop/element.ts";
import type { SnapshotNode } from "../../desktop/snapshot.ts";
import { createAgent } from "../../mod.ts";
import { PATIENCE_MS, serve } from "../protocol.ts";

await using agent = createAgent({ permissions: { allow: { app: true } }, timeout: PATIENCE_MS });

await serve({
  async snapshot({ app }) {
    const children = await agent.call<SnapshotNode[]>("gui_snapshot", { app, json: true });
    return children.flatMap((window) => [window, ...descendants(window)])
      .map(({ role, name, states, value, bounds }) => ({ role, name, states, value, bounds }));
  },
  async calculate({ app, keys, answer }) {
    const calculator = agent.app(app);
    for (const name of keys) await calculator.getByRole("button", { name }).click();
    const display = calculator.getByRole("textbox").first();
    await agent.expect(display).toHaveText(new RegExp(`^${[...answer].join("\\D?")}$`));
    return answer;
  },
});
