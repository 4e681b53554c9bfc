/** Estimates what a request costs. The figures are the makers' list prices of January 2027. */
import type { Usage } from "../core/model.ts";
import type { Prices } from "../runtime/config/config.ts";
import type { Endpoint } from "./providers.ts";

/** For the models whose whole name fits: dollars for a million tokens of input, of output and of cached input. */
const LIST_PRICES: [RegExp, [input: number, output: number, cached: number]][] = [
  [/^claude-opus-5-[56]$/, [4, 20, 0.2]],
  [/^claude-opus-(5|4-[5-8])$/, [5, 25, 0.5]],
  [/^claude-sonnet-5-[56]$/, [2, 10, 0.1]],
  [/^claude-sonnet-5$/, [2, 10, 0.2]],
  [/^claude-sonnet-4-6$/, [3, 15, 0.3]],
  [/^claude-haiku-5-5$/, [0.1, 0.5, 0.01]],
  [/^claude-haiku-4-5$/, [1, 5, 0.1]],
  [/^gpt-6\.[23]-astra$/, [8, 40, 0.4]],
  [/^gpt-6-astra$/, [10, 50, 1]],
  [/^gpt-6\.[12]-sol$/, [2, 10, 0.1]],
  [/^gpt-6-sol$/, [2, 10, 0.2]],
  [/^gpt-6\.1-terra$/, [1, 5, 0.05]],
  [/^gpt-6-luna$/, [0.1, 0.5, 0.01]],
  [/^gemini-3\.[678]-flash$/, [1.5, 7.5, 0.15]],
  [/^gemini-4-(argon|carbon)$/, [4, 20, 0.2]],
  [/^deepseek-flash$/, [0.3, 1.2, 0.006]],
  [/^deepseek-v4-pro$/, [1.32, 3.96, 0.044]],
];
/** Input that is written to the cache costs this many times as much as other input. */
const CACHE_WRITE_FACTOR = 1.25;

function listPricesOf({ model, localServer }: Endpoint): Prices | undefined {
  const row = LIST_PRICES.find(([names]) => names.test(model))?.[1];
  return row && !localServer ? { input: row[0], output: row[1], cached: row[2] } : undefined;
}

/** Returns dollars, or `undefined` for a model whose prices are not known. */
export function costOf(
  usage: Usage,
  endpoint: Endpoint,
  prices = listPricesOf(endpoint),
): number | undefined {
  if (!prices) return undefined;
  const { input, output, cached, cacheWrites = 0 } = usage;
  const uncached = input - cached + cacheWrites * (CACHE_WRITE_FACTOR - 1);
  return (uncached * prices.input + cached * (prices.cached ?? prices.input) + output * prices.output) / 1e6;
}
