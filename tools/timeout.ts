import { z } from "zod";

/** The argument from which the gate sets a call's deadline. */
export const timeout = z.number().positive().optional().describe("milliseconds");
