/** Finds and starts packaged apps, such as those from the Store, which have no executable that could be started. */
import { AgentError } from "../../core/errors.ts";
import { library } from "../library.ts";
import { wide } from "./memory.ts";
import { adopt, check, type Com, guid, hex, isFailure, unlessRefused } from "./uia/com.ts";
import { ENUM } from "./uia/constants.ts";
import { BHID, CLSID, IID } from "./uia/interfaces.ts";
import { ole } from "./uia/symbols.ts";

const shell32 = library("shell32.dll", {
  SHCreateItemFromParsingName: { parameters: ["buffer", "pointer", "buffer", "buffer"], result: "u32" },
}, "Repair Windows.");

interface App {
  /** The name in the Start menu, in the display language. */
  name: string;
  /** The application user model id, such as Microsoft.WindowsCalculator_8wekyb3d8bbwe!App. */
  id: string;
}

function displayName(item: Com<"IShellItem">, kind: number): string {
  const out = new BigUint64Array(1);
  item.call("GetDisplayName", kind, out);
  const pointer = Deno.UnsafePointer.create(out[0])!;
  const view = new Deno.UnsafePointerView(pointer);
  let name = "";
  for (let unit = view.getUint16(0); unit; unit = view.getUint16(2 * name.length)) {
    name += String.fromCharCode(unit);
  }
  ole().CoTaskMemFree(pointer);
  return name;
}

/** Lists all that the Start menu lists. */
function installedApps(): App[] {
  check(ole().CoInitializeEx(null, ENUM.COINIT_MULTITHREADED), "CoInitializeEx");
  const out = new BigUint64Array(1);
  check(
    shell32().SHCreateItemFromParsingName(wide("shell:AppsFolder"), null, guid(IID.IShellItem), out),
    "AppsFolder",
  );
  using folder = adopt("IShellItem", out)!;
  using items = folder.get(
    "IEnumShellItems",
    "BindToHandler",
    null,
    guid(BHID.EnumItems),
    guid(IID.IEnumShellItems),
  )!;
  const apps: App[] = [];
  while (true) {
    items.call("Next", 1, out.fill(0n), new Uint32Array(1));
    using item = adopt("IShellItem", out);
    if (!item) return apps;
    apps.push({
      name: displayName(item, ENUM.SIGDN_NORMALDISPLAY),
      id: displayName(item, ENUM.SIGDN_PARENTRELATIVEPARSING),
    });
  }
}

/** Returns the id of the packaged app that has this name or id. Only the ids of packaged apps have a "!". */
export function findStoreApp(command: string): string | undefined {
  const ids = (unlessRefused(installedApps) ?? [])
    .filter(({ name, id }) =>
      id.includes("!") && [name, id].some((text) => text.toLowerCase() === command.toLowerCase())
    )
    .map(({ id }) => id);
  if (ids.length <= 1) return ids[0];
  throw new AgentError({
    goal: `launch ${command}`,
    found: `${ids.length} apps have that name`,
    hint: `Launch one by its id: ${ids.join(", ")}`,
  });
}

/** Returns the app's process, which is the one that runs already if the app runs only once. */
export async function activateStoreApp(id: string, commandLine: string): Promise<number> {
  const out = new BigUint64Array(1);
  const [clsid, iid] = [guid(CLSID.ApplicationActivationManager), guid(IID.IApplicationActivationManager)];
  // As a local server, the service keeps the app's arguments after our process has ended.
  const created = ole().CoCreateInstance(clsid, null, ENUM.CLSCTX_LOCAL_SERVER, iid, out);
  using manager = adopt("IApplicationActivationManager", out);
  const pid = new Uint32Array(1);
  const result =
    await manager?.callAsync("ActivateApplication", wide(id), wide(commandLine), ENUM.AO_NOERRORUI, pid) ??
      created;
  if (!isFailure(result)) return pid[0];
  throw new AgentError({
    goal: `launch ${id}`,
    found: `Windows gives error ${hex(result)}`,
    hint: "Start it by hand to see why. Store apps start only in a signed-in session.",
  });
}
