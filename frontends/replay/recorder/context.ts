import type { Desktop } from "../../../desktop/desktop.ts";
import type { ActionList } from "./action-list.ts";
import type { InputFeed } from "./input-feed.ts";
import type { Scenes } from "./scenes.ts";

/** What the parts of one recording share. */
export interface RecorderContext {
  desktop: Desktop;
  feed: InputFeed;
  scenes: Scenes;
  actions: ActionList;
}
