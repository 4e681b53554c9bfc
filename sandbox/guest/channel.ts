/** The guest's end of the pipes to the host. */
import { AgentError } from "../../core/errors.ts";
import { writeAllSync } from "../../core/io.ts";
import { encode, Inbox } from "../../core/messages.ts";
import { guardUnknown } from "../../core/unknown.ts";
import type { GuestMessage, GuestRequest, HostResponse } from "../protocol.ts";
import { owners } from "./owner.ts";

const pendingRequests = new Map<number, (response: HostResponse) => void>();
const inbox = new Inbox<HostResponse>();
const buffer = new Uint8Array(64 * 1024);
let nextId = 0;
let reading: Promise<void> | undefined;

/** Blocks while the pipe is full, so a script cannot print faster than the host takes it. */
export function sendToHost(message: GuestMessage): void {
  writeAllSync(Deno.stdout, encode(message));
}

/** Reads only while a response is due, so that the event loop runs dry when the script has finished. */
async function readResponses(): Promise<void> {
  while (pendingRequests.size > 0) {
    const length = await Deno.stdin.read(buffer);
    if (length === null) Deno.exit(1);
    for (const response of inbox.take(buffer.subarray(0, length))) {
      pendingRequests.get(response.id)?.(response);
      pendingRequests.delete(response.id);
    }
  }
}

/** Waits until no request is open, and returns whether one was. */
export async function allResponses(): Promise<boolean> {
  if (!pendingRequests.size) return false;
  await reading;
  return true;
}

/**
 * A failure carries the caller's stack, so that it points into the script even if nothing awaits the call.
 */
export async function requestFromHost<Result>(request: GuestRequest): Promise<Result> {
  const callSite = new Error();
  const id = nextId++;
  const owner = owners.getStore();
  if (owner?.interrupted) return new Promise(() => {});
  sendToHost({ ...request, id });
  const { value, failure } = await new Promise<HostResponse>((resolve) => {
    pendingRequests.set(id, (response) => {
      // A call of an interrupted entry never settles.
      if (!response.abandoned && !owner?.interrupted) resolve(response);
    });
    if (pendingRequests.size === 1) reading = readResponses();
  });
  if (!failure) return guardUnknown(value) as Result;
  const error = new AgentError(failure);
  error.stack = `AgentError: ${error.message}${callSite.stack?.replace(/^.*/, "")}`;
  throw error;
}
