/** Shows and saves the config's grants and denials, in whichever spellings the file has. */
import { dirname } from "node:path";
import { z } from "zod";
import { AgentError, messageOf } from "../../core/errors.ts";
import { type Kind, KINDS } from "../../core/grants.ts";
import type { Place } from "../../runtime/config/normalise.ts";
import { type Grants, Permissions, type Rules } from "../../runtime/permissions.ts";
import { readRuleValue } from "../../runtime/rule-values.ts";
import {
  action,
  type Actions,
  type ConfigContext,
  type FieldTexts,
  type PageContext,
  refuseFields,
} from "./action.ts";
import { openConfig, saveConfig } from "./config-file.ts";
import type { Draft } from "./draft.ts";

const SIDES = ["allow", "deny"] as const;
const grants = z.partialRecord(z.enum(KINDS), z.union([z.literal(true), z.array(z.string())]));

/** Returns the places at which the config spells this rule. */
function placesOf(draft: Draft, side: keyof Rules, kind: Kind): Place[] {
  return [[side, kind], [`${side}_${kind}`], ...side === "allow" ? [[kind]] : []]
    .map((keys) => ["permissions", ...keys]).filter((place) => draft.get(place) !== undefined);
}

function listAt(draft: Draft, place: Place): string[] {
  return [draft.get(place)].flat().filter((item) => typeof item === "string");
}

/** Returns the rules as they are written, so that a relative path stays relative. */
function grantsOf(draft: Draft, side: keyof Rules): Grants {
  return Object.fromEntries(KINDS.map((kind) => {
    const places = placesOf(draft, side, kind);
    if (places.some((place) => draft.get(place) === true)) return [kind, true];
    return [kind, [...new Set(places.flatMap((place) => listAt(draft, place)))]];
  }));
}

function setRule(draft: Draft, side: keyof Rules, kind: Kind, wanted: true | string[]): void {
  const places = placesOf(draft, side, kind);
  const isFlat = Object.keys(draft.get(["permissions"]) ?? {}).some((key) => key.includes("_"));
  const defaultPlace = isFlat ? ["permissions", `${side}_${kind}`] : ["permissions", side, kind];
  const first = places[0] ?? defaultPlace;
  if (wanted === true) {
    if (!places.some((place) => draft.get(place) === true)) draft.set(first, true);
    return;
  }
  const written = places.flatMap((place) => listAt(draft, place));
  const added = [...new Set(wanted)].filter((item) => !written.includes(item));
  for (const place of new Set([first, ...places])) {
    const before = draft.get(place);
    const list = [
      ...listAt(draft, place).filter((item) => wanted.includes(item)),
      ...place === first ? added : [],
    ];
    if (list.length === 1 && list[0] === before) continue;
    if (list.length > 0 || Array.isArray(before)) draft.setList(place, list);
    else if (before) draft.set(place, false);
  }
}

export function addGrant(draft: Draft, kind: Kind, value: string): void {
  const before = grantsOf(draft, "allow")[kind] ?? [];
  if (before !== true) setRule(draft, "allow", kind, [...before, value]);
}

/**
 * Takes the grant of a removed plugin out of the config, so that a later plugin of that name does not inherit it.
 * Returns a sentence for the user, unless the config grants that name nothing.
 */
export async function revokePlugin(context: ConfigContext, name: string): Promise<string | undefined> {
  try {
    const { draft, config, revision } = await openConfig(context);
    // The grant still serves a server of that name in the config.
    if (config.mcpServers.some((server) => server.name === name)) return undefined;
    const granted = grantsOf(draft, "allow").plugin ?? [];
    if (granted === true) {
      return "The config allows all plugins, so a later one of that name is allowed at once.";
    }
    const others = granted.filter((value) =>
      ![readRuleValue({ side: "allow", kind: "plugin", value }, context.cwd)].flat().includes(name)
    );
    if (others.length === granted.length) return undefined;
    await saveConfig(context, revision, (draft) => setRule(draft, "allow", "plugin", others));
    return "The config no longer allows it.";
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    return `Its grant stays in the config. ${error.message}`;
  }
}

/** The name of a rule's field in the page. */
export function ruleField(side: keyof Rules, kind: Kind): string {
  return `${side}.${kind}`;
}

/** Tries each rule by itself, so that a refusal can be shown beside its field. */
function checkRules(rules: Required<Rules>, { configPath }: PageContext): void {
  const problems: FieldTexts = {};
  for (const side of SIDES) {
    for (const kind of KINDS) {
      try {
        new Permissions({ [side]: { [kind]: rules[side][kind] } }, dirname(configPath));
      } catch (error) {
        problems[ruleField(side, kind)] = messageOf(error);
      }
    }
  }
  refuseFields(problems);
}

export function permissionActions(context: PageContext): Actions {
  return {
    async permissions(): Promise<object> {
      const { draft, revision } = await openConfig(context);
      return {
        allow: grantsOf(draft, "allow"),
        deny: grantsOf(draft, "deny"),
        revision,
        path: context.configPath,
      };
    },
    "permissions/save": action(
      z.object({ allow: grants, deny: grants, revision: z.string() }),
      (rules) =>
        saveConfig(context, rules.revision, (draft) => {
          checkRules(rules, context);
          for (const side of SIDES) {
            for (const kind of KINDS) setRule(draft, side, kind, rules[side][kind] ?? []);
          }
        }),
    ),
  };
}
