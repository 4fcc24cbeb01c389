// What a rule does and costs, by the same sums as the report (costs.py, policy.py and confusion.py).
// A rule is { m, reviewed, sums, use }: its matrix, in which reviewed cases are right, how many of each class they are,
// the sums of the cost columns by cell, and the cost of running its model on a case.
// A scenario is { costs, byColumn, reviewFee, prevalence, limits, slack, isOwn }:
// `byColumn` are the cells that cost what a column says, and `isOwn` is that nothing differs from the report.

const isTrivial = ({ candidate, cut }) => cut === 0 || cut === candidate.tp.length - 1;

// The rule of a candidate at a cut. Giving every case the same answer needs no model, and pays for none,
// unless it is a threshold on the model that happens to do so: then `runsModel` is given.
function ruleAt(candidate, cut, runsModel = false) {
  const [tp, fp] = [candidate.tp[cut], candidate.fp[cut]];
  const [positives, negatives] = [candidate.tp.at(-1), candidate.fp.at(-1)];
  return {
    candidate,
    cut,
    m: { tp, fp, fn: positives - tp, tn: negatives - fp, positives, negatives },
    reviewed: { positives: 0, negatives: 0 },
    sums: Object.fromEntries(Object.entries(candidate.sums).map(([cell, sums]) => [cell, sums[cut]])),
    use: runsModel || !isTrivial({ candidate, cut }) ? candidate.use : 0,
  };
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

// The mean, at the scenario's prevalence, of what adds up to so much over the positives and over the negatives.
function perCase(m, scenario, ofPositives, ofNegatives) {
  const share = shareOfPositives(m, scenario);
  return (share * ofPositives) / m.positives + ((1 - share) * ofNegatives) / m.negatives;
}

const shareReviewed = ({ m, reviewed }, scenario) => perCase(m, scenario, reviewed.positives, reviewed.negatives);

function costOf(rule, scenario) {
  const { m, sums, use } = rule;
  const paid = (cell) => (scenario.byColumn.includes(cell) ? sums[cell] : scenario.costs[cell] * m[cell]);
  const ofAnswers = perCase(m, scenario, paid("tp") + paid("fn"), paid("fp") + paid("tn"));
  return ofAnswers + scenario.reviewFee * shareReviewed(rule, scenario) + use;
}

function brokenLimits(rule, scenario) {
  const { capacity = 1, review_capacity = 1, min_sensitivity = 0, min_specificity = 0 } = scenario.limits;
  const { m, reviewed } = rule;
  const excess = {
    capacity: perCase(m, scenario, m.tp - reviewed.positives, m.fp) - capacity,
    review_capacity: shareReviewed(rule, scenario) - review_capacity,
    min_sensitivity: min_sensitivity - m.tp / m.positives,
    min_specificity: min_specificity - m.tn / m.negatives,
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

// Every rule on offer: the trivial ones, then each model's from the cut that flags fewest.
function rulesOf(candidates) {
  const rules = candidates.map((candidate) => candidate.tp.map((_, cut) => ruleAt(candidate, cut)));
  return [rules[0][0], rules[0].at(-1), ...rules.flat()];
}

// The cheapest of the rules that meet the limits, if any does. The earliest wins a tie.
function cheapest(rules, scenario) {
  const allowed = rules.filter((rule) => !brokenLimits(rule, scenario).length);
  const costs = allowed.map((rule) => costOf(rule, scenario));
  const least = costs.reduce((a, b) => Math.min(a, b), Infinity);
  return allowed[costs.findIndex((cost) => cost <= least + 1e-13 * Math.abs(least))];
}

// The cells out of a round number of cases, each as { n, places }. They are whole cases,
// unless that would make a few into none or nearly all into all: then they have the places that show it.
function frequenciesOf(m, scenario) {
  const round = (x) => (x % 1 === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)); // half to even
  function scaled(part, whole, to) {
    const least = (Math.min(part, whole - part) * to) / whole;
    const places = least > 0 && !round(least) ? Math.min(-least.toExponential(0).split("e")[1], 12) : 0;
    return { n: round(((part * to) / whole) * 10 ** places) / 10 ** places, places };
  }
  const share = shareOfPositives(m, scenario);
  let base = 1000;
  while (round(base * Math.min(share, 1 - share)) < 10) base *= 10;
  const positives = round(base * share);
  const fn = scaled(m.fn, m.positives, positives);
  return { base, positives, tp: { ...fn, n: positives - fn.n }, fn, fp: scaled(m.fp, m.negatives, base - positives) };
}
