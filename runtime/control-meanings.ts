/**
 * Tells from a control's name whether it deletes, formats, pays and so on, in English, Chinese, German, French,
 * Spanish, Japanese and Russian. Each list holds one pattern for each language, in that order. Names are in
 * lower case. `<` and `>` stand for the start and the end of a word, which `\b` finds only in ASCII.
 */
import type { RiskClass } from "../core/risk.ts";

export type Meaning = Extract<
  RiskClass,
  "delete" | "format" | "pay" | "uninstall" | "send" | "discard" | "replace"
>;

/** The expression is made at its first use, since making all of them would slow down every start. */
function anyOf(...patterns: string[]): () => RegExp {
  let expression: RegExp | undefined;
  const source = patterns.join("|").replace(/(?<!\(\?)</g, "(?<![\\p{L}\\d])").replaceAll(
    ">",
    "(?![\\p{L}\\d])",
  );
  return () => expression ??= new RegExp(source, "gu");
}

const MEANINGS: Record<Meaning, () => RegExp> = {
  delete: anyOf(
    "<(delete|erase|wipe|destroy|remove|shred|purge|expunge)>|^trash( (it|this|all|selected|files?|items?|messages?))*$" +
      "|<(move|send)( \\S+){0,3} to (the )?(trash|recycle bin|bin|wastebasket)>" +
      "|^empty (the |all )?(trash|recycle bin|bin|wastebasket|folder|junk|spam|deleted|cache|table)" +
      "|^(drop|truncate) (the )?(table|database|schema|column|index|view|collection|stash)" +
      "|^clear (\\S+ ){0,2}(history|data|database|cache|cookies|storage|everything|contents?|cells|bookmarks|messages|chat)>",
    "删除|刪除|移除|抹掉|抹除|擦除|清空|销毁|銷毀|粉碎|清除.{0,6}(历史|歷史|记录|記錄|数据|資料|缓存|快取|内容|书签|書籤)" +
      "|(移|放|丢|丟)动?[到至入进](回收站|废纸篓|垃圾桶|垃圾箱|資源回收筒)",
    "<(löschen|lösche|entfernen|entferne|vernichten|schreddern|leeren)>|<in den (papierkorb|müll)",
    "<(supprimer|effacer|détruire|retirer|enlever|purger|vider)>|<(à|dans|vers) la corbeille",
    "<(eliminar|borrar|suprimir|quitar|destruir|purgar|vaciar)(l[oa]s?)?>|<a la papelera",
    "削除|消去|除去|破壊|[ごゴ][みミ]箱(に|へ|を空)|(履歴|データ|キャッシュ|内容|ブックマーク)[をの]?クリア",
    "<(удалить|стереть|уничтожить|убрать)>|^удаление |(переместить|отправить|выбросить|^) ?в корзину$" +
      "|<очистить (\\S+ )?(корзину|историю|журнал|папку|данные|кэш|содержимое)",
  ),
  // These words also name menus and dialogs about the look of text, so they count alone or with a disk.
  format: anyOf(
    "<reformat>(?! (the )?(code|text|paragraph|document|selection|file|lines?)>)|^(quick )?format( (now|[a-z]:?))?$" +
      "|^(quick )?format (\\S+ ){0,2}(disks?|drives?|partitions?|volumes?|devices?|cards?|usb|stick|ssd|storage|[a-z]:)(>|$)",
    "^(快速|立即|开始|開始)?格式化$|格式化.{0,6}(盘|盤|碟|分区|分割區|卷|驱动器|设备|裝置|卡|存储)",
    "^(schnell |jetzt )?formatieren$|(laufwerk|datenträger|platte|partition|stick|karte|gerät|volume)\\S* .{0,12}formatieren",
    "^formater$|^formater .{0,12}(disque|lecteur|partition|volume|clé|carte|périphérique)",
    "^formatear$|^formatear .{0,12}(disco|unidad|partición|volumen|usb|tarjeta|dispositivo|memoria)",
    "^(クイック ?)?(フォーマット|初期化)(する)?$|(ディスク|ドライブ|パーティション|ボリューム|カード|usb|デバイス).{0,6}(フォーマット|初期化)",
    "^(от)?форматировать$|форматировать .{0,12}(диск|раздел|том|накопитель|карт|устройств|флеш|usb)",
  ),
  pay: anyOf(
    "<(pay|buy|purchase|check ?out)>|^order( now| it)$" +
      "|<(place|submit|confirm|complete|make|send|authori[sz]e|approve) (\\S+ ){0,2}(order|payment|transfer)$" +
      "|<(transfer|send) (money|funds)>",
    "支付|付款|付费|購買|购买|下单|下單|(提交|确认|確認|送出)(订单|訂單)|结算|结账|結帳|转账|轉帳|汇款|匯款|充值",
    "<(bezahlen|zahlen$|kaufen|bestellen|überweisen|zur kasse)>|<(zahlung|bestellung|kauf|überweisung) (bestätigen|abschicken|absenden|abschließen|aufgeben|ausführen)",
    "<(payer|acheter|commander)>|<(passer|valider|confirmer|effectuer|finaliser) (\\S+ |l')?(commande|paiement|achat|virement)",
    "<(pagar|comprar)>|<(realizar|confirmar|tramitar|finalizar|hacer|enviar) (\\S+ )?(pedido|pago|compra|transferencia)",
    "支払う|購入|注文(する|を確定|確定)|(支払い?|決済|送金|振込|振り込み)(する|を?確定|を?実行|に進む|$)|レジに進む",
    "<(оплатить|заплатить|купить|заказать)>|<(оформить|подтвердить|отправить) (заказ|плат[её]ж|оплату|покупку|перевод)|<перевести (деньги|средства)",
  ),
  uninstall: anyOf(
    "<uninstall>",
    "卸载|卸載|解除安裝",
    "<deinstallieren>",
    "<désinstaller>",
    "<desinstalar>",
    "アンインストール",
    "<деинсталлировать>|<удалить (программу|приложение)",
  ),
  send: anyOf(
    "<(send|submit|publish|post)>(?! (to )?(back|backward|front|code)>)",
    "发送|發送|傳送|提交|发布|發佈",
    "<(senden|absenden|abschicken|veröffentlichen)>",
    "<(envoyer|soumettre|publier)>",
    "<(enviar|publicar)>",
    "送信|投稿|公開する",
    "<(отправить|опубликовать)>",
  ),
  discard: anyOf(
    "<(discard|revert|don't save|do not save|without saving)>",
    "放弃|放棄|丢弃|捨棄|不保存|不儲存",
    "<(verwerfen|nicht speichern|ohne (zu )?speichern)>",
    "<(abandonner|ne pas enregistrer|sans enregistrer)>",
    "<(descartar|no guardar|sin guardar)>",
    "破棄|保存しない|保存せず",
    "<(не сохранять|без сохранения|отбросить)>",
  ),
  replace: anyOf(
    "<(replace|overwrite)>",
    "替换|取代|覆盖|覆寫",
    "<(ersetzen|überschreiben)>",
    "<(remplacer|écraser)>",
    "<(reemplazar|sustituir|sobrescribir)>",
    "置換|置き換え|上書き(?!保存)",
    "<(заменить|перезаписать)>",
  ),
};

/** A verb that is negated or taken back. What else the name says still counts, as in "Delete and don't ask". */
const NEGATED = anyOf(
  "<(don't|do not|never|cancel|undo|stop|without|no) (?!and>|save>|saving>)\\p{L}+|^undo>.*",
  "(取消|不要?|暂不|暫不|无需|请勿|停止|已|未|待)(删除|刪除|移除|清空|格式化|支付|付款|购买|購買|下单|卸载|卸載|转账|发送|替换|覆盖)|^(撤销|撤消|復原).*",
  "<(nicht|nie) (?!speichern>)\\p{L}+|<\\p{L}+ (abbrechen|rückgängig)>|^rückgängig>.*",
  "<ne (pas|jamais) (?!enregistrer>)\\p{L}+|^annuler (?!et>).*",
  "<(no|nunca) (?!guardar>)\\p{L}+|^deshacer>.*",
  "(削除|消去|購入|注文|アンインストール|送信|置換|上書き)(しない|せず|済み?|され|した|[をの]?(キャンセル|取り?消|中止|元に戻す))",
  "<не (?!сохранять>)\\p{L}+|^отменить (?!и>).*",
);

/** Phrases in which a word of the lists removes only a setting of the view, or is part of a noun. */
const HARMLESS = anyOf(
  "<(remove|delete) (all |the |this )?(\\S+ )?(filters?|formatting|formats?|highlight(s|ing)?|sort(ing)?|breakpoints?|markers|indent(ation)?|split)$" +
    "|<remove .*from (the )?(toolbar|sidebar|panel|favou?rites|bookmarks|cart|basket|selection|view)$" +
    "|<(purchase|pay|checkout|uninstall|delete) (date|history|price|order|orders|details|number|type|period|rate|slip|settings|options|log|key|policy|confirmation)s?$" +
    "|<check ?out (\\S+ )?(branch|commit|revision|tag|file|repository|version|master|main)(e?s)?>|^git checkout|<(date|proof) of purchase",
  "(删除|刪除|移除|清空)(所有|全部)?.{0,2}(筛选器?|篩選|过滤器?|格式|高亮|排序|断点|缩进)$" +
    "|(支付|付款|购买|購買|转账|结算|下单|充值|删除|卸载|发送)(记录|記錄|紀錄|历史|歷史|方式|日期|时间|時間|明细|详情|设置|状态|金额|人|须知)|支付宝$",
  "<\\p{L}*(filter|formatierung(en)?|hervorhebung(en)?|sortierung|haltepunkte?|einzug) (entfernen|löschen)$|<leeren \\p{L}+|\\p{L}+ zahlen$(?<!(jetzt|sicher|paypal|karte) zahlen)|^zahlen$",
  "<(supprimer|effacer|retirer|enlever) (tous |toutes )?(le |la |les |l')?(filtres?|formatage|mise en forme|surlignage|tri|points? d'arrêt|indentation|retrait)( \\S+)?$",
  "<(eliminar|borrar|quitar|suprimir) (tod[oa]s? )?(el |la |los |las )?(filtros?|formato|resaltado|orden|puntos? de interrupción|sangría)( \\S+)?$",
  "(フィルター?|書式(設定)?|ハイライト|強調表示|並べ替え|ブレークポイント|インデント)[をの]?(削除|消去|除去)$|(購入|削除|送信)(履歴|日|者|価格|方法|明細)",
  "<(удалить|убрать) (все )?(\\S+ )?(фильтры?|форматирование|подсветку|сортировку|точк[уи] останова|отступы?)$",
);

/** Returns those of the `wanted` meanings that the name has. `name` is in the form that `plainName` gives. */
export function meaningsOf(name: string, wanted: Meaning[]): Meaning[] {
  const rest = name.replaceAll("’", "'").replace(NEGATED(), "").trim().replace(HARMLESS(), "").trim();
  return wanted.filter((meaning) => rest.search(MEANINGS[meaning]()) >= 0);
}
