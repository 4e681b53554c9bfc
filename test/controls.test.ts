import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hotkeyListener } from "../desktop/hotkeys.ts";
import { Pause } from "../desktop/pause.ts";
import { ControlPolicy } from "../runtime/control-policy.ts";

Deno.test("names that mean delete, format, pay or uninstall are high-impact, and look-alikes are not", () => {
  const controls = new ControlPolicy({ confirm: ["send *"] });
  const risky = [
    "_Delete…",
    "Delete all",
    "Format disk",
    "Pay now",
    "Uninstall",
    "Move to Trash",
    "删除(D)",
    "格式化",
    "立即支付",
    "卸载",
    "Send mail",
  ];
  const plain = ["Undelete", "Format Cells…", "Display", "Payload", "Install", "格式", "Sender", "OK", ""];
  assert.deepEqual([...risky, ...plain].filter((name) => controls.risk(name)), risky);
  assert.equal(controls.risk("Format", true), undefined);
});

Deno.test("a control pattern fits what the same regular expression would", () => {
  const word = (...chars) => fc.string({ unit: fc.constantFrom(...chars), maxLength: 7 });
  fc.assert(
    fc.property(word("a", "b", "*"), word("a", "b"), (pattern, name) => {
      const permit = () => new ControlPolicy({ allow: [pattern] }).permit(name);
      if (new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name)) permit();
      else assert.throws(permit, { code: "denied" });
    }),
    { seed: 1, numRuns: 2000 },
  );
});

Deno.test("a hotkey needs all its keys, and the key that started the run is no takeover", () => {
  const pause = new Pause();
  const stops = [];
  const see = hotkeyListener(pause, { stop: "Ctrl+F12" }, (reason) => stops.push(reason));
  const key = (key, code, down, person = false) => see({ kind: "key", key, code, down, person });
  key("Enter", 36, false, true);
  key("F12", 96, true);
  key("F12", 96, false);
  assert.deepEqual([pause.active, stops], [false, []]);
  key("Control", 37, true, true);
  key("F12", 96, true, true);
  assert.deepEqual([pause.active, stops], [true, ["Stopped by Ctrl+F12."]]);
});

const MEANINGS = {
  delete: "Trash|Empty Folder|Clear History|Shred|Purge|Drop Table|Yes, delete|Delete and don't ask again|" +
    "Cancel and delete|Delete filtered rows|彻底删除|清除浏览数据|Löschen|Papierkorb leeren|Supprimer|Mettre à la corbeille|" +
    "Eliminar|Borrar todo|削除(D)|ゴミ箱へ移動|Удалить|Очистить корзину",
  format: "Format|Format USB stick|Format C:|格式化磁盘|Laufwerk formatieren|Formater le disque|Formatear|" +
    "ディスクをフォーマット|Форматировать",
  pay: "Confirm Payment|Submit Order|Order Now|Proceed to checkout|转账|确认付款|Jetzt kaufen|Jetzt zahlen|" +
    "Zahlungspflichtig bestellen|Payer|Valider la commande|Pagar ahora|Realizar pedido|今すぐ購入|注文を確定する|Оплатить|Оформить заказ",
  uninstall: "Uninstall…|卸载|Deinstallieren|Désinstaller|Desinstalar|アンインストール|Деинсталлировать",
};
const HARMLESS = "Remove filter|Remove Formatting|Don’t delete|Undo Delete|Deleted items|Purchase history|" +
  "Purchase date|Checkout branch|Delete after:|Empty Document|Drop Shadow|Format Document|Sort Order|格式化文档|" +
  "支付记录|已删除邮件|取消删除|Nicht löschen|Filter entfernen|Gelöschte Objekte|Zahlen|Ne pas supprimer|" +
  "Supprimer le filtre|No eliminar|Quitar formato|削除しない|削除済みアイテム|購入履歴|Не удалять|Удалить фильтр|Формат";

Deno.test("each promised meaning is caught in seven languages, and labels, filters and negations are not", () => {
  const controls = new ControlPolicy();
  for (const [meaning, names] of Object.entries(MEANINGS)) {
    for (const name of names.split("|")) assert.deepEqual(controls.risk(name)?.classes, [meaning], name);
  }
  assert.deepEqual(HARMLESS.split("|").filter((name) => controls.risk(name)), []);
});

Deno.test("send, discard and replace need a yes only under the cautious preset", () => {
  const names = [
    "Send",
    "Senden",
    "Don't Save",
    "不保存",
    "Replace All",
    "Заменить",
    "Send to Back",
    "Don't send",
  ];
  assert.deepEqual(names.filter((name) => new ControlPolicy().risk(name)), []);
  assert.deepEqual(
    names.map((name) => new ControlPolicy({ preset: "cautious" }).risk(name)?.classes[0]),
    ["send", "send", "discard", "discard", "replace", "replace", undefined, undefined],
  );
});
