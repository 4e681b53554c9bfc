/** As the first argument, these make the executable one of our own child processes instead of the command line. */
export const GUEST_ARGUMENT = "--internal-sandbox-guest";
export const DRIVER_ARGUMENT = "--internal-driver";
export const RESTORE_ARGUMENT = "--internal-restore-input";
