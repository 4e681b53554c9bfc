import type { Context } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { around, type Rect } from "../../core/geometry.ts";
import { OUTPUTS } from "./symbols.ts";
import { Wire } from "./wire.ts";

/** All monitors together, in the compositor's units: on a scaled monitor one is more than a pixel. */
export async function screenOf(context: Context, env: Record<string, string>): Promise<Rect> {
  using wire = await Wire.open(context, env);
  const [manager] = wire.bind(OUTPUTS.name);
  const monitors = (manager ? wire.bind("wl_output") : []).map((output) => {
    const rect = { x: 0, y: 0, width: 0, height: 0 };
    const described = wire.create((opcode, [first, second]) => {
      if (opcode === OUTPUTS.position) [rect.x, rect.y] = [first, second];
      if (opcode === OUTPUTS.size) [rect.width, rect.height] = [first, second];
    });
    wire.send(manager, OUTPUTS.get, [described, output]);
    return rect;
  });
  await wire.sync(context);
  if (!monitors.length) {
    throw new AgentError("Cannot find the screen: the compositor names no monitor. Connect one.");
  }
  return around(monitors);
}
