/** Deskhand as a contender; see protocol.ts. */
import { descendants } from "../../core/element.ts";
import type { SnapshotNode } from "../../desktop/snapshot.ts";
import { createAgent } from "../../mod.ts";
import { serve } from "../protocol.ts";

await using agent = createAgent({ permissions: { allow: { app: true } }, timeout: 60_000 });

await serve({
  async snapshot({ app }) {
    const children = await agent.call<SnapshotNode[]>("gui_snapshot", { app, json: true });
    return children.flatMap((window) => [window, ...descendants(window)])
      .map(({ role, name, states, value, bounds }) => ({ role, name, states, value, bounds }));
  },
  view: ({ app }) => agent.call("gui_snapshot", { app }),
  async calculate({ app, keys, answer }) {
    const calculator = agent.app(app);
    for (const name of keys) await calculator.getByRole("button", { name }).click();
    const display = calculator.getByRole("textbox").first();
    await agent.expect(display).toHaveText(new RegExp(`^${[...answer].join("\\D?")}$`));
    return answer;
  },
});
