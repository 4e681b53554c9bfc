/** Serves pictures of a virtual desktop on loopback. No route sends input, and each picture needs the token. */
import { createServer, type IncomingMessage } from "node:http";
import { Deadline } from "../../core/deadline.ts";
import { headlineOf } from "../../core/errors.ts";
import { captureScreen } from "../../desktop/capture.ts";
import type { Session } from "../../session/session.ts";
import { encodeImage, type Frame, sameFrame } from "../../vision/image.ts";
import { checkHostAndOrigin, checkToken, listen } from "../mcp/listener.ts";
import { PAGE, POLICY } from "./page.ts";

export interface LiveView extends Disposable {
  url: string;
  /** Shows this session's desktop from now on. */
  show(session: Session): void;
}

interface Picture {
  frame: Frame;
  jpeg: Uint8Array;
  etag: string;
}

type Reply = [status: number, body?: string | Uint8Array, headers?: Record<string, string>];

const HOST = "127.0.0.1";
/** All viewers share one capture for this long, so that they cannot slow the run down. */
const PICTURE_LIFETIME_MS = 150;

async function takePicture(session: Session, last?: Picture): Promise<Picture> {
  const { permissions, signal, waits } = session;
  signal.throwIfAborted();
  const desktop = (await session.desktop()).forCall({ grants: permissions, dryRun: true });
  const { pixels: frame } = await captureScreen(
    desktop,
    new Deadline(waits.evidence, signal),
    undefined,
    (window) => !window || !permissions.forbidsApp(window.names),
  );
  if (last && sameFrame(last.frame, frame)) return last;
  return { frame, jpeg: await encodeImage(frame, "jpeg"), etag: `"${crypto.randomUUID()}"` };
}

export async function serveLiveView(): Promise<LiveView> {
  const token = crypto.getRandomValues(new Uint8Array(24)).toHex();
  let shown: Session | undefined;
  let last: Picture | undefined;
  let taking: Promise<Picture> | undefined;
  let expiresAt = 0;

  function currentPicture(session: Session): Promise<Picture> {
    if (!taking || performance.now() > expiresAt) {
      expiresAt = Infinity;
      taking = takePicture(session, last).finally(() => expiresAt = performance.now() + PICTURE_LIFETIME_MS);
    }
    return taking;
  }

  async function handle(request: IncomingMessage): Promise<Reply> {
    const originRefusal = checkHostAndOrigin(request, server, HOST);
    if (originRefusal) return originRefusal;
    if (request.method !== "GET") return [405, "This page only shows the desktop."];
    if (request.url === "/") return [200, PAGE, { "content-type": "text/html; charset=utf-8" }];
    const tokenRefusal = checkToken(request, token);
    if (tokenRefusal) return tokenRefusal;
    if (request.url !== "/screen.jpg") return [404, "There is no such page."];
    if (!shown || shown.signal.aborted) return [503, "No desktop is running at the moment."];
    const { jpeg, etag } = last = await currentPicture(shown);
    return request.headers["if-none-match"] === etag
      ? [304]
      : [200, jpeg, { "content-type": "image/jpeg", etag }];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await handle(request).catch((error): Reply => [503, headlineOf(error)]);
    response.writeHead(status, {
      "content-type": "text/plain; charset=utf-8",
      "content-security-policy": POLICY,
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
      ...headers,
    }).end(body);
  });
  return {
    // A browser never sends the fragment of an address.
    url: `${await listen(server, HOST, 0)}/#token=${token}`,
    show: (session) => shown = session,
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  };
}
