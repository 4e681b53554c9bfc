/** Mutter's own RemoteDesktop and ScreenCast, for a session that has no portal, such as a headless one. */
import { address, method } from "../dbus/connection.ts";
import { callAndAwaitSignal, type Remote } from "./remote.ts";

export const REMOTE_DESKTOP = "org.gnome.Mutter.RemoteDesktop";
const SCREEN_CAST = "org.gnome.Mutter.ScreenCast";
const NOTIFY_KEYSYM = method(`${REMOTE_DESKTOP}.Session`, "NotifyKeyboardKeysym");

export const mutter: Remote = {
  name: "Mutter",

  async keyboard(deadline, bus) {
    const service = address(REMOTE_DESKTOP, "/org/gnome/Mutter/RemoteDesktop");
    const [path] = await bus.call<[string]>(deadline, service, method(REMOTE_DESKTOP, "CreateSession"));
    const session = address(REMOTE_DESKTOP, path);
    await bus.call(deadline, session, method(`${REMOTE_DESKTOP}.Session`, "Start"));
    return (later, keysym, down) => bus.call(later, session, NOTIFY_KEYSYM, ["u", keysym], ["b", down]);
  },

  async screen(deadline, bus, area) {
    const service = address(SCREEN_CAST, "/org/gnome/Mutter/ScreenCast");
    const [created] = await bus.call<[string]>(deadline, service, method(SCREEN_CAST, "CreateSession"), [
      "a{sv}",
      {},
    ]);
    const session = address(SCREEN_CAST, created);
    const [path] = await bus.call<[string]>(
      deadline,
      session,
      method(`${SCREEN_CAST}.Session`, "RecordArea"),
      ...[area.x, area.y, area.width, area.height].map((value): ["i", number] => ["i", value]),
      ["a{sv}", {}],
    );
    const [node] = await callAndAwaitSignal<[number]>(
      deadline,
      bus,
      { from: SCREEN_CAST, member: "PipeWireStreamAdded" },
      async () => {
        await bus.call(deadline, session, method(`${SCREEN_CAST}.Session`, "Start"));
        return path;
      },
    );
    return [{ node, area }];
  },
};
