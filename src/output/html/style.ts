import { markup } from './markup.js';

export const STYLE = markup`<style>
:root { color-scheme: light dark; --page: #f4f5f7; --card: #fff; --text: #1c2128; --soft: #57606a; --rule: #d8dde3;
  --bar: #9fb0c3; --bad: #c4262e; --bad-wash: #fdf1f1; --warn: #8a5a00; --good: #17702f; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1216; --card: #191d23; --text: #e4e8ed; --soft: #9ba5b0; --rule: #333a44;
    --bar: #56677b; --bad: #ff7b72; --bad-wash: #2a1c1f; --warn: #e3b341; --good: #56d364; }
}
* { box-sizing: border-box; }
body { max-width: 76rem; margin: 0 auto; padding: 1rem; background: var(--page); color: var(--text);
  font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1, h2, h3, p, dl, dd, figure { margin: 0; }
h1 { font-size: 1.1rem; }
h2 { font-size: 1.35rem; }
h3, summary, caption, figcaption { font-size: 1rem; font-weight: 600; text-align: left; }
summary { cursor: pointer; }
a { color: inherit; }
code { font: 0.93em ui-monospace, monospace; white-space: pre-wrap; unicode-bidi: isolate; }
p code { font-weight: 700; }
header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 0.8rem; }
nav, section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1.1rem; margin-top: 1rem; padding: 1.1rem;
  border: 1px solid var(--rule); border-radius: 8px; background: var(--card); }
nav { grid-template-columns: fit-content(50%) 1fr; gap: 0.2rem 1rem; }
.soft, dt, th { color: var(--soft); }
.note { font-size: 0.85rem; color: var(--soft); }
.bad, .warn, .good { font-weight: 600; }
.bad { color: var(--bad); }
.warn { color: var(--warn); }
.good { color: var(--good); }
article { display: grid; gap: 0.4rem; padding: 0.7rem 0.9rem; border-left: 4px solid var(--bad); background: var(--bad-wash); }
details article { margin-top: 0.7rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.1rem 0.8rem; font-size: 0.92rem; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: 1rem 2rem; }
.bars { display: grid; grid-template-columns: max-content minmax(3rem, 1fr) max-content max-content; align-items: center;
  column-gap: 0.6rem; margin-top: 0.3rem; font-size: 0.87rem; font-variant-numeric: tabular-nums; text-align: right; }
.shard { display: contents; }
svg { display: block; width: 100%; height: 1.6rem; }
svg.all { height: 3.5rem; margin-top: 0.4rem; }
rect { fill: var(--bar); }
.bad rect, rect.bad { fill: var(--bad); }
line { stroke: var(--text); stroke-width: 1.5; stroke-dasharray: 3 2; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 1rem 0.25rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top;
  white-space: nowrap; }
th { font-weight: 400; }
tr > :last-child { padding-right: 0; }
.number { text-align: right; }
td.prose { min-width: 7rem; white-space: normal; }
@media (max-width: 40rem) {
  body { padding: 0.5rem; }
  nav, section { padding: 0.7rem; }
  th, td { padding-right: 0.6rem; }
  .minor { display: none; }
}
</style>`;
