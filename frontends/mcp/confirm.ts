/** Gets a person's yes for an MCP client's call: through the client if it can ask, or else on the desktop. */
import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/server";
import { Problem } from "../../core/errors.ts";
import type { Confirm } from "../../runtime/confirm-and-pace.ts";

/** Puts the question to the client. It gives `undefined` if no answer comes in time. */
export type Elicit = (
  params: ElicitRequestFormParams,
  signal: AbortSignal,
) => Promise<ElicitResult | undefined>;

export const CONFIRM_TIMEOUT_MS = 10 * 60_000;

/** `elicit` is missing for a client that cannot ask, and `askOnDesktop` where no person is expected there. */
export function confirmerFor({ elicit, askOnDesktop }: { elicit?: Elicit; askOnDesktop?: Confirm }): Confirm {
  return async (question, signal) => {
    const answer = await elicit?.({
      message: `Deskhand wants to ${question}`,
      requestedSchema: {
        type: "object",
        properties: { approve: { type: "boolean", title: "Do it" } },
        required: ["approve"],
      },
    }, signal);
    if (answer?.action === "accept") return answer.content?.approve === true;
    // Some hosts decline every question without showing it.
    if (answer?.action === "decline") {
      throw new Problem("it was not confirmed", "If the host showed the user no question,");
    }
    const why = elicit ? "the client's question got no answer" : "this client cannot be asked";
    if (!askOnDesktop) throw new Problem(why);
    try {
      return await askOnDesktop(question, signal);
    } catch (error) {
      throw error instanceof Problem ? new Problem(`${why}; ${error.found}`) : error;
    }
  };
}
