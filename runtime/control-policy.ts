import { AgentError } from "../core/errors.ts";
import { plainName } from "../core/target.ts";
import { quote } from "../core/text.ts";

/** Patterns match a control's whole name as locators do; `*` stands for any text. */
export interface ControlOptions {
  /** If given, only these controls may be operated. */
  allow?: string[];
  deny?: string[];
  /** Controls that need a yes, besides the built-in ones. */
  confirm?: string[];
}

const ENGLISH =
  /\b(delete|erase|wipe|destroy|remove|uninstall|pay|purchase|buy|check ?out|place (your |the )?order|(empty|move to) (the )?(trash|recycle bin|bin)|reformat)\b/;
/** "Format" also names menus and dialogs about the look of text. */
const FORMAT = /^(quick )?format( (now|disk|drive|partition|volume|device|card|[a-z]:?)\b.*)?$/;
const CHINESE =
  /删除|刪除|移除|抹掉|擦除|清空|格式化|卸载|卸載|解除安裝|支付|付款|购买|購買|下单|下單|提交订单|提交訂單|结算|結帳|移[到至入](回收站|废纸篓|垃圾桶)/;

function fits(pattern: string, name: string): boolean {
  const [first, ...parts] = plainName(pattern).split("*");
  const last = parts.pop();
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : Infinity;
  for (const part of parts) {
    at = name.includes(part, at) && at <= name.length ? name.indexOf(part, at) + part.length : Infinity;
  }
  return at <= name.length - last.length && name.endsWith(last);
}

/** Judges controls by their names. */
export class ControlPolicy {
  constructor(private readonly options: ControlOptions = {}) {}

  /** Whether a name could be refused, so that controls which are hit without being named must be looked up. */
  get limited(): boolean {
    return this.options.allow !== undefined || !!this.options.deny?.length;
  }

  permit(name: string): void {
    const plain = plainName(name);
    const { allow, deny = [] } = this.options;
    const denial = deny.find((pattern) => fits(pattern, plain));
    if (denial === undefined && (!allow || allow.some((pattern) => fits(pattern, plain)))) return;
    const cause = denial === undefined
      ? "no pattern of controls.allow in the config fits it"
      : `${quote(denial)} in controls.deny of the config forbids it`;
    throw new AgentError({ goal: `operate the control ${quote(name, 80)}`, found: cause, code: "denied" });
  }

  /** Why pressing it needs a yes, if it does. `opens` says that it only leads to a menu. */
  risk(name: string, opens = false): string | undefined {
    const plain = plainName(name);
    const builtIn = !opens && (ENGLISH.test(plain) || FORMAT.test(plain) || CHINESE.test(plain));
    if (builtIn || this.options.confirm?.some((pattern) => fits(pattern, plain))) {
      return `${quote(name, 80)} may delete, format, pay or do something else that cannot be undone`;
    }
  }
}
