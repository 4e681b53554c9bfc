import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { boundingBox, type Rect } from "../../core/geometry.ts";
import { OUTPUTS } from "./symbols.ts";
import { Wire } from "./wire.ts";

/**
 * Returns the rectangle around all monitors, in the compositor's units. On a scaled monitor, a unit is more
 * than one pixel.
 */
export async function readScreenBounds(deadline: Deadline, env: Record<string, string>): Promise<Rect> {
  using wire = await Wire.open(deadline, env);
  const [manager] = wire.bind(OUTPUTS.name);
  const monitors = (manager ? wire.bind("wl_output") : []).map((output) => {
    const rect = { x: 0, y: 0, width: 0, height: 0 };
    const xdgOutput = wire.create((opcode, [first, second]) => {
      if (opcode === OUTPUTS.position) [rect.x, rect.y] = [first, second];
      if (opcode === OUTPUTS.size) [rect.width, rect.height] = [first, second];
    });
    wire.send(manager, OUTPUTS.get, [xdgOutput, output]);
    return rect;
  });
  await wire.sync(deadline);
  if (!monitors.length) {
    throw new AgentError({
      goal: "find the screen",
      found: "the compositor names no monitor",
      hint: "Connect one.",
    });
  }
  return boundingBox(monitors);
}
