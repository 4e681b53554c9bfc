export const MIB = 1024 * 1024;

/** The maximum bytes of one file, or of one HTTP body, that a call reads or writes. */
export const MAX_CONTENT_BYTES = 64 * MIB;
/** The maximum bytes kept of each of a program's stdout and stderr. */
export const MAX_OUTPUT_BYTES = 8 * MIB;
/** The maximum number of entries in a listing. */
export const MAX_ENTRIES = 100_000;
/** The maximum bytes in one message from a script. Content grows when it is encoded. */
export const MAX_MESSAGE_BYTES = 2 * MAX_CONTENT_BYTES;
/** The maximum bytes in one MCP message on standard input or output, from a client or from a plugin. */
export const MAX_STDIO_BYTES = 10 * MIB;
/** The maximum number of cells in a table that is read from a file or written to one. */
export const MAX_TABLE_CELLS = 2_000_000;
/** The maximum bytes of all the parts of an XLSX file, when they are unpacked. */
export const MAX_UNPACKED_BYTES = 128 * MIB;
/** The maximum number of items in one call of `agent.each`. */
export const MAX_JOB_ITEMS = 200_000;
