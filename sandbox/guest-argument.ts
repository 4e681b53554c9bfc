/** As the first argument, makes the compiled executable a sandbox guest instead of the command line. */
export const GUEST_ARGUMENT = "--internal-sandbox-guest";
