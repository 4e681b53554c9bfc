/**
 * With one of these as its first argument, the executable runs as a helper process and not as the command
 * line.
 */
export const GUEST_ARGUMENT = "--internal-sandbox-guest";
export const DRIVER_ARGUMENT = "--internal-driver";
export const RESTORE_ARGUMENT = "--internal-restore-input";
export const CLIENT_ARGUMENT = "--internal-client";
export const SESSION_ARGUMENT = "--internal-session";
