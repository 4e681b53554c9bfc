/** The page of `--watch`. It holds no data, and fetches each picture with the token from its own address. */
import { createHash } from "node:crypto";

const STYLE = `
body { margin: 0; height: 100vh; display: flex; flex-direction: column; background: #111418; color: #e4e9f0;
  font: 15px/1.5 system-ui, sans-serif; }
p { margin: 0; padding: .5rem 1rem; }
canvas { flex: 1; min-height: 0; width: 100%; object-fit: contain; }
.ended canvas { opacity: .4; }
`;

const SCRIPT = `
const [status, canvas] = document.querySelectorAll("p, canvas");
const authorization = "Bearer " + new URLSearchParams(location.hash.slice(1)).get("token");
async function watch() {
  for (let etag = ""; true;) {
    const response = await fetch("screen.jpg", { headers: { authorization, "if-none-match": etag } });
    if (response.status === 401) return "Open the whole address that was printed, with its token.";
    if (response.status === 200) {
      etag = response.headers.get("etag");
      const picture = await createImageBitmap(await response.blob());
      Object.assign(canvas, { width: picture.width, height: picture.height });
      canvas.getContext("2d").drawImage(picture, 0, 0);
      picture.close();
    }
    status.textContent = response.status === 503 ? await response.text() : "Live. You can only watch here.";
    await new Promise((resolve) => setTimeout(resolve, document.hidden ? 2000 : 200));
  }
}
watch().catch(() => "The run has ended.").then((text) => {
  status.textContent = text;
  document.body.className = "ended";
});
`;

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

export const POLICY = `default-src 'none'; connect-src 'self'; script-src ${hashSource(SCRIPT)}; ` +
  `style-src ${hashSource(STYLE)}; base-uri 'none'; frame-ancestors 'none'`;

export const PAGE = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Deskhand: live view</title><style>${STYLE}</style></head>
<body><p role="status">Connecting…</p><canvas role="img" aria-label="The private desktop"></canvas>
<script>${SCRIPT}</script></body></html>
`;
