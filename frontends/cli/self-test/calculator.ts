/** The step that works a calculator. */
import type { App, Locator } from "../../../api/types.ts";
import { factsOf } from "../../../core/errors.ts";
import { NotYet } from "../../../core/retry.ts";
import type { StepContext } from "./context.ts";
import { calculatorsFor } from "./programs.ts";
import { StepError } from "./report.ts";

const DIGITS = [2, 3];
const CLICKED = Number(DIGITS.join(""));
/** Each product has three digits, so no language groups it. */
const FACTORS = [37, 41, 29];
const SCRIPTS = Intl.supportedValuesOf("numberingSystem");

/**
 * The ids of a digit's button, which are the same in every language: in the Calculator of Windows, in the classic
 * one of Windows Server, and in that of macOS.
 */
function idsOf(digit: number): string[] {
  if (Deno.build.os === "windows") return [`num${digit}Button`, `13${digit}`];
  return Deno.build.os === "darwin" ? [{ 2: "Two", 3: "Three" }[digit]!] : [];
}

/** Whether the text names a button that this step clicks, or is what it types. */
export function isCalculatorText(text: string): boolean {
  const typed = FACTORS.map((factor) => `*${factor}`);
  return [...DIGITS.flatMap(spellingsOf), ...DIGITS.flatMap(idsOf), ...typed, "="].includes(text);
}

/** The number in the digits of each script. */
function spellingsOf(number: number): string[] {
  return [...new Set(SCRIPTS.map((numberingSystem) => number.toLocaleString("en", { numberingSystem })))];
}

/** Whether a snapshot shows the number on its own, in any script. */
export function showsNumber(snapshot: string, number: number): boolean {
  const numbers = snapshot.replace(/\[[^\]\n]*\]/g, "").match(/\p{Nd}+/gu) ?? [];
  const wanted = spellingsOf(number);
  return numbers.some((shown) => wanted.includes(shown));
}

/** Calculators without ids name a digit's button with that digit, in Latin figures or in the language's own. */
function digitButton(app: App, digit: number): Locator {
  const name = new RegExp(`^[${spellingsOf(digit).join("")}]$`, "u");
  const byIds = idsOf(digit).map((id) => app.getById(id));
  return [...byIds, app.getByRole("button", { name })].reduce((all, other) => all.or(other)).first();
}

export async function testCalculator({ report, programs, folder, waitFor }: StepContext): Promise<void> {
  await report.step("calculator", async () => {
    const { name, app } = await programs.startFirstInstalled(calculatorsFor(folder));
    const shows = (number: number): Promise<void> =>
      waitFor(`find ${number} in the calculator`, async () => {
        if (!showsNumber(await app.snapshot(), number)) return new NotYet("it is not there");
      }).catch((error) => {
        const hint = "If the calculator is in another mode than its basic one, switch it back.";
        throw new StepError({ ...factsOf(error), hint });
      });
    await digitButton(app, DIGITS[0]).waitFor();
    // A calculator may start with its last result, which must not pass for a new one.
    const atStart = await app.snapshot();
    const factor = FACTORS.find((factor) => !showsNumber(atStart, CLICKED * factor)) ?? FACTORS[0];
    for (const digit of DIGITS) await digitButton(app, digit).click();
    await shows(CLICKED);
    await app.type(`*${factor}`);
    // On Linux the equals sign may start an assignment. Elsewhere Enter may press the button that has the focus.
    await (Deno.build.os === "linux" ? app.press("Enter") : app.type("="));
    await shows(CLICKED * factor);
    return `${name} took clicks and keys, and showed the result`;
  });
}
