/** Declares tests that need Wine. */
import { onVirtualDesktop } from "./desktop.ts";
import { NEEDS_WINE, skipIf } from "./skip.ts";

/** Puts the calling file on a virtual desktop. Where its tests are skipped, it needs none. */
export function onWineDesktop() {
  if (!NEEDS_WINE) onVirtualDesktop();
}

/** A test that is skipped where there is no Wine. */
export function wineTest(name, fn) {
  Deno.test({ ...skipIf(NEEDS_WINE, name), fn, sanitizeOps: false, sanitizeResources: false });
}
