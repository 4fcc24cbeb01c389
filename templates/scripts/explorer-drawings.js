// The explorer's histogram and ROC curve, both in a square of side 1.
function drawRule(part, rule) {
  const set = (name, attributes) => Object.entries(attributes).forEach((pair) => part(name).setAttribute(...pair));
  const { tp, fp, bars, flagsLow } = rule.candidate;
  const points = tp.map((found, cut) => [fp[cut] / fp.at(-1), 1 - found / tp.at(-1)]);
  set("curve", { d: `M${points.join("L")}` });
  set("point", { cx: points[rule.cut][0], cy: points[rule.cut][1] });
  if (!bars) return;

  for (const [side, direction] of [["positives", -1], ["negatives", 1]]) {
    const heights = bars[side].map((n, k) => n / bars.widths[k]);
    const scale = (0.48 * direction) / Math.max(...heights);
    const bar = (n, k) => `M${bars.edges[k] + 0.001} .5v${n * scale}H${bars.edges[k + 1] - 0.001}V.5z`;
    set(side, { d: heights.map(bar).join("") });
  }
  const x = bars.lines[rule.cut];
  const [left, right] = [{ x: 0, width: x }, { x, width: 1 - x }];
  set("line", { x1: x, x2: x });
  set("taken", flagsLow ? left : right);
  set("cleared", flagsLow ? right : left);
}

function cutDrawnAt({ bars: { lines } }, x) {
  const gaps = lines.map((line) => Math.abs(line - x));
  return gaps.indexOf(Math.min(...gaps));
}
