/** The report's style sheet, for light and dark. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #111418); --card: light-dark(#fff, #1a1f26); --line: light-dark(#dfe3e8, #2e3640);
  --ink: light-dark(#1b2330, #e4e9f0); --soft: light-dark(#5b6676, #9aa6b5); --blue: light-dark(#2a5bd7, #86aaff);
  --good: light-dark(#17753c, #62d08c); --bad: light-dark(#bd2130, #ff8f8f); --odd: light-dark(#8a5a00, #e9bd63);
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 2rem 1.25rem 4rem; max-width: 66rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.6rem; display: flex; gap: .75rem; align-items: center; }
h2 { margin: 1.75rem 0 .6rem; font-size: 1.05rem; }
code, pre { font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: .5rem 0; padding: .6rem .8rem; white-space: pre-wrap; background: var(--page); border-radius: 6px; }
header p, .empty { margin: .3rem 0; color: var(--soft); }
header code { color: var(--ink); }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(8rem, 1fr)); gap: .6rem; margin: 1.25rem 0 0; }
dl div, main > ol { background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
dl div { padding: .6rem .9rem; }
dt { color: var(--soft); font-size: .8rem; }
dd { margin: 0; font-size: 1.15rem; font-weight: 600; }
table { width: 100%; border-collapse: collapse; background: var(--card); border: 1px solid var(--line); }
th, td { padding: .4rem .9rem; border-top: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--soft); font-size: .8rem; font-weight: 500; }
td:not(:nth-child(2)), th:not(:nth-child(2)) { width: 1%; white-space: nowrap; }
ol { list-style: none; margin: 0; padding: 0; }
main > ol { overflow: hidden; }
li + li, li li { border-top: 1px solid var(--line); }
li ol { margin-left: 1.4rem; border-left: 2px solid var(--line); }
summary { display: flex; gap: .6rem; align-items: baseline; padding: .5rem .9rem; cursor: pointer; }
summary::before { content: "▸"; color: var(--soft); }
details[open] > summary::before { content: "▾"; }
summary:hover { background: color-mix(in srgb, var(--blue) 7%, transparent); }
summary:focus-visible { outline: 2px solid var(--blue); outline-offset: -2px; }
.what { flex: 1; min-width: 0; }
.what code { color: var(--soft); }
.group > details > summary .what { font-weight: 650; }
.time { flex: none; width: 4.2rem; text-align: right; color: var(--soft); font-size: .85rem;
  font-variant-numeric: tabular-nums; }
.tag { flex: none; padding: 0 .55rem; border-radius: 1rem; font-size: .78rem; font-weight: 600; color: var(--odd);
  background: color-mix(in srgb, currentColor 13%, transparent); }
h1 .tag { font-size: .95rem; padding: .1rem .8rem; }
.tag.done { color: var(--good); }
.tag.failed, .tag.denied, .tag.killed { color: var(--bad); }
.tag.route { color: var(--blue); font-weight: 500; }
.inside { margin: 0 .9rem .7rem 2rem; }
.inside:empty { display: none; }
.error { border-left: 3px solid var(--bad); background: color-mix(in srgb, var(--bad) 8%, var(--card)); }
blockquote { margin: .4rem 0; padding: .1rem .8rem; border-left: 3px solid var(--blue); white-space: pre-wrap; }
blockquote.said { border-color: var(--line); color: var(--soft); }
svg { max-width: 100%; max-height: 26rem; width: auto; height: auto; margin: 0 .5rem 0 0; vertical-align: top;
  border: 1px solid var(--line); border-radius: 6px; }
details[open] + .inside svg { max-height: none; }
rect { fill: none; stroke: #f0147a; stroke-width: 3; vector-effect: non-scaling-stroke; }
@media (max-width: 36rem) { summary { flex-wrap: wrap; } .what { flex-basis: 80%; } }
`;
