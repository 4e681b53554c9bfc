/** Decides by a control's name whether it may be operated, and whether that needs a yes. */
import { AgentError } from "../core/errors.ts";
import { plainName } from "../core/target.ts";
import { fitsParts, quote } from "../core/text.ts";

/** Patterns match a control's whole name as locators do; `*` stands for any text. */
export interface ControlOptions {
  /** If given, only these controls may be operated. */
  allow?: string[];
  deny?: string[];
  /** Controls that need a yes, besides the built-in ones. */
  confirm?: string[];
}

const RISKY_ENGLISH =
  /\b(delete|erase|wipe|destroy|remove|uninstall|pay|purchase|buy|check ?out|place (your |the )?order|(empty|move to) (the )?(trash|recycle bin|bin)|reformat)\b/;
/** "Format" also names menus and dialogs about the look of text. */
const RISKY_FORMAT = /^(quick )?format( (now|disk|drive|partition|volume|device|card|[a-z]:?)\b.*)?$/;
const RISKY_CHINESE =
  /删除|刪除|移除|抹掉|擦除|清空|格式化|卸载|卸載|解除安裝|支付|付款|购买|購買|下单|下單|提交订单|提交訂單|结算|結帳|移[到至入](回收站|废纸篓|垃圾桶)/;

/** Whether the whole of a plain name matches the pattern, in which `*` stands for any text. */
function matchesPattern(pattern: string, name: string): boolean {
  return fitsParts(plainName(pattern).split("*"), name);
}

export class ControlPolicy {
  constructor(private readonly options: ControlOptions = {}) {}

  /**
   * Whether a name could be refused, so that controls which are hit without being named must be looked up.
   */
  get hasRestrictions(): boolean {
    return this.options.allow !== undefined || !!this.options.deny?.length;
  }

  /** Throws unless the config lets the control with this name be operated. */
  permit(name: string): void {
    const plain = plainName(name);
    const { allow, deny = [] } = this.options;
    const denial = deny.find((pattern) => matchesPattern(pattern, plain));
    if (denial === undefined && (!allow || allow.some((pattern) => matchesPattern(pattern, plain)))) return;
    const found = denial === undefined
      ? "no pattern of controls.allow in the config fits it"
      : `${quote(denial)} in controls.deny of the config forbids it`;
    throw new AgentError({ goal: `operate the control ${quote(name, 80)}`, found, code: "denied" });
  }

  /**
   * Returns why pressing the control needs a yes, if it does. `opensMenu` says that it only leads to a menu.
   */
  risk(name: string, opensMenu = false): string | undefined {
    const plain = plainName(name);
    const soundsRisky = [RISKY_ENGLISH, RISKY_FORMAT, RISKY_CHINESE].some((words) => words.test(plain));
    const isListed = this.options.confirm?.some((pattern) => matchesPattern(pattern, plain));
    if (soundsRisky && !opensMenu || isListed) {
      return `${quote(name, 80)} may delete, format, pay or do something else that cannot be undone`;
    }
    return undefined;
  }
}
