// What a rule does and costs, by the same sums as the report (costs.py, limits.py and frequencies.py).
// A rule is a candidate at a cut. A scenario is { costs, byColumn, prevalence, limits, slack, isOwn }:
// `byColumn` are the cells that cost what a column says, and `isOwn` is that nothing differs from the report.

function matrixOf({ candidate, cut }) {
  const [tp, fp] = [candidate.tp[cut], candidate.fp[cut]];
  const [positives, negatives] = [candidate.tp.at(-1), candidate.fp.at(-1)];
  return { tp, fp, fn: positives - tp, tn: negatives - fp, positives, negatives };
}

function shareOfPositives(m, { prevalence }) {
  return prevalence ?? m.positives / (m.positives + m.negatives);
}

// The predictive values and the share flagged are those of the scenario's prevalence. NaN is undefined.
function ratesOf(m, scenario) {
  const share = shareOfPositives(m, scenario);
  const [tp, fn] = [m.tp, m.fn].map((cases) => (share * cases) / m.positives);
  const [fp, tn] = [m.fp, m.tn].map((cases) => ((1 - share) * cases) / m.negatives);
  return {
    sensitivity: m.tp / m.positives,
    specificity: m.tn / m.negatives,
    ppv: tp / (tp + fp),
    npv: tn / (tn + fn),
    flagged: (tp + fp) / (tp + fp + (tn + fn)),
  };
}

function costOf(rule, scenario) {
  const [m, { sums }] = [matrixOf(rule), rule.candidate];
  const paid = (cell) => (scenario.byColumn.includes(cell) ? sums[cell][rule.cut] : scenario.costs[cell] * m[cell]);
  const share = shareOfPositives(m, scenario);
  return (share * (paid("tp") + paid("fn"))) / m.positives + ((1 - share) * (paid("fp") + paid("tn"))) / m.negatives;
}

function brokenLimits(rule, scenario) {
  const { capacity = 1, min_sensitivity = 0, min_specificity = 0 } = scenario.limits;
  const { flagged, sensitivity, specificity } = ratesOf(matrixOf(rule), scenario);
  const excess = {
    capacity: flagged - capacity,
    min_sensitivity: min_sensitivity - sensitivity,
    min_specificity: min_specificity - specificity,
  };
  return Object.keys(excess).filter((limit) => excess[limit] > scenario.slack);
}

// The cut that a threshold makes, if it lies among those known to make one. Or else the nearest cut.
function cutAt({ spans, flagsLow }, threshold) {
  const gaps = spans.map(([low, high], cut) => {
    if (low === undefined) return Infinity;
    const [isFirst, isLast] = [cut === 0, cut === spans.length - 1];
    const [opensDown, opensUp] = flagsLow ? [isFirst, isLast] : [isLast, isFirst];
    return Math.max(0, opensDown ? 0 : low - threshold, opensUp ? 0 : threshold - high);
  });
  const least = Math.min(...gaps);
  return { cut: gaps.indexOf(least), isExact: least === 0 };
}

// A tie goes to a trivial rule, then to the earlier model, then to the cut that flags fewest.
function cheapest(candidates, scenario) {
  const cuts = candidates.map((candidate) => candidate.tp.map((_, cut) => ({ candidate, cut })));
  const rules = [cuts[0][0], cuts[0].at(-1), ...cuts.flat()].filter((rule) => !brokenLimits(rule, scenario).length);
  const costs = rules.map((rule) => costOf(rule, scenario));
  const least = costs.reduce((a, b) => Math.min(a, b), Infinity);
  return rules[costs.findIndex((cost) => cost <= least + 1e-13 * Math.abs(least))];
}

function frequenciesOf(m, scenario) {
  const round = (x) => (x % 1 === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)); // half to even
  const scaled = (part, whole, to) => Math.min(Math.max(round((part * to) / whole), part > 0), to - (part < whole));
  const share = shareOfPositives(m, scenario);
  let base = 1000;
  while (round(base * Math.min(share, 1 - share)) < 10) base *= 10;
  const positives = round(base * share);
  const fn = scaled(m.fn, m.positives, positives);
  return { base, positives, tp: positives - fn, fn, fp: scaled(m.fp, m.negatives, base - positives) };
}
