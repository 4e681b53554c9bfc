/** Gives each call the services that its tool may use, under its caller's grants. */
import type { ModelAccess } from "../core/model.ts";
import type { Remark } from "../core/tool.ts";
import type { Desktop, DesktopAccess } from "../desktop/desktop.ts";
import type { SharedDesktop } from "../desktop/shared.ts";
import type { Model } from "../model/client.ts";
import type { ControlPolicy } from "../runtime/control-policy.ts";
import type { CreatedFiles } from "../runtime/created-files.ts";
import { readRealFile } from "../runtime/disk.ts";
import type { AdmittedCall, CallOptions } from "../runtime/gate.ts";
import type { ToolHost } from "../tools/host.ts";
import type { FullCall } from "../tools/tool.ts";

/** What all the callers of a session share. */
export interface Services {
  createdFiles: CreatedFiles;
  controls: ControlPolicy;
  trace?: boolean;
  onNotice?(line: string): void;
  childEnv(): Promise<Record<string, string>>;
  desktop(): Promise<SharedDesktop>;
  model(): Promise<Model>;
}

function modelAccessOf({ permissions, budget }: ToolHost, services: Services): ModelAccess {
  return {
    granted: permissions.grantsAny("model"),
    inTask: budget !== undefined,
    async open() {
      const model = await services.model();
      const { model: name, images, coordinates } = model.endpoint;
      await permissions.require("model", name);
      return {
        name,
        seesPictures: images,
        coordinates,
        async ask({ system, text, pictures }, signal) {
          const messages = [{ role: "user" as const, text, pictures }];
          return (await model.ask({ system, messages, tools: [] }, { signal, budget })).text;
        },
      };
    },
  };
}

/** The desktop as one call of this caller may use it. */
export function desktopFor(
  shared: SharedDesktop,
  host: ToolHost,
  services: Services,
  manner: Pick<DesktopAccess, "dryRun" | "failsFast" | "readByModel">,
): Desktop {
  const { permissions } = host;
  return shared.forCall({
    ...manner,
    caller: host.inputOwner,
    grants: permissions,
    readPicture: async (path) => readRealFile(await permissions.path("read", path)),
    model: modelAccessOf(host, services),
  });
}

export function equip(
  call: AdmittedCall,
  { host, services, options, failsFast }: {
    host: ToolHost;
    services: Services;
    options: CallOptions;
    failsFast: boolean;
  },
): FullCall {
  const { permissions, secrets, cwd, healing, baselines } = host;
  const { createdFiles, controls, trace, childEnv } = services;
  let view: Desktop | undefined;
  async function desktop(): Promise<Desktop> {
    const shared = await services.desktop();
    view ??= desktopFor(shared, host, services, {
      dryRun: call.dryRun,
      failsFast,
      readByModel: options.readByModel,
    });
    return view;
  }
  function remark(remark: Remark): void {
    if (remark.warns && options.origin !== "observer") services.onNotice?.(remark.text);
    // A script makes many calls, and the model that ran the script is told only of the warnings.
    if (remark.warns || options.origin === undefined) options.onRemark?.(remark);
  }
  const nestedOptions: CallOptions = { ...options, origin: "nested", readByModel: false };
  return {
    ...call,
    permissions,
    secrets,
    cwd,
    createdFiles,
    childEnv,
    desktop,
    remark,
    controls,
    trace,
    healing,
    baselines,
    host,
    nestedOptions,
  };
}
