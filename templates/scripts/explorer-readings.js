// What the explorer says of a state. Each key of a reading names an element: a text fills it, and true shows it.
// A figure that cannot be known is left out, and so is drawn as a dash.
function readingOf(state, data, words) {
  const write = numbersFor(data);
  const candidate = data.candidates[state.model];
  const pick = state.picks[state.model];
  const asked = readThreshold(pick.typed, candidate);
  const { cut, isExact } = asked.value == null ? pick : cutAt(candidate, asked.value);
  const rule = ruleAt(candidate, cut, asked.value != null || pick.runsModel);
  const scenario = readScenario(state.typed, data);
  const faults = { ...scenario.faults, threshold: asked.fault };
  const isPriced = !faults.prevalence && scenario.costs !== null;
  const best = isPriced ? cheapest(rulesOf(data.candidates), scenario) : undefined;
  const withUnit = (label, { unit }) => (unit ? `${label} ${unit}` : label);
  const fromLabel = (label, of) => `${withUnit(label, of)} ${of.flagsLow ? words.orLess : words.orMore}`;

  function cutInWords({ candidate, cut }) {
    if (isTrivial({ candidate, cut })) return cut ? words.everybody : words.nobody;
    if (candidate.bars) return fromLabel(candidate.labels[cut], candidate);
    return candidate.inverted ? words.oppositeAnswers : words.answers;
  }

  function threshold() {
    const label = asked.value == null ? null : (candidate.levels?.[asked.value - 1] ?? write.exact(asked.value));
    const named = isExact ? fromLabel(label, candidate) : cutInWords(rule);
    const reports = { candidate: data.candidates[data.first], cut: data.reportsCut };
    const isSameCut = candidate === reports.candidate && cut === reports.cut;
    const hasItsAnswers = isTrivial(rule) && isTrivial(reports) ? !cut === !reports.cut : isSameCut;
    const hasItsPrice = hasItsAnswers && rule.use === (data.reportsRule ?? rule).use;
    const isReports = hasItsPrice && named === cutInWords(reports);
    return {
      threshold: named,
      inexact: isExact === false,
      asked: label && withUnit(label, candidate),
      instead: cutInWords(rule),
      reports: isReports,
      alike: hasItsPrice && !isReports,
      other: !hasItsPrice,
      versus: !hasItsPrice && isPriced && data.reportsRule !== null,
    };
  }

  function counts(m) {
    const named = (cell) => [[cell, write.count(m[cell])], [`${cell}-name`, words.cells[cell][m[cell] === 1 ? 0 : 1]]];
    const rates = Object.entries(ratesOf(m, scenario));
    const known = faults.prevalence ? rates.filter(([key]) => ["sensitivity", "specificity"].includes(key)) : rates;
    return Object.fromEntries([
      ...["tp", "fn", "fp", "tn"].flatMap(named),
      ...known.map(([key, rate]) => [key, Number.isNaN(rate) ? words.undefined : write.percent(rate)]),
    ]);
  }

  function practice(m) {
    const f = frequenciesOf(m, scenario);
    const does = (cell) => {
      const { n, places } = f[cell];
      return [`does-${cell}`, words[cell][places ? 2 : Math.min(n, 2)].replace("{n}", write.fixed(n, places))];
    };
    const broken = brokenLimits(rule, scenario);
    const judged = (limit) => [`limit-${limit}`, broken.includes(limit) ? words.broken : words.met];
    return {
      ...Object.fromEntries([...["tp", "fn", "fp"].map(does), ...Object.keys(data.limits).map(judged)]),
      story: true,
      fractions: f.fn.places + f.fp.places > 0,
      base: write.count(f.base),
      share: write.count(f.positives),
      breach: broken.length > 0,
    };
  }

  function price(cost) {
    return { cost: write.cost(cost), yearly: write.total(cost * data.volume) };
  }

  function winner() {
    const name = words.candidates[data.candidates.indexOf(best.candidate)];
    return {
      winning: true,
      first: true,
      conditional: best.candidate.inverted && !isTrivial(best),
      winner: isTrivial(best) ? (best.cut ? words.flagAll : words.flagNone) : `${name} (${cutInWords(best)})`,
      least: write.cost(costOf(best, scenario)),
    };
  }

  // The report's rule is priced like any other. Where it is none of those on offer, it competes with the best of them.
  function comparison(reports) {
    const cost = write.cost(costOf(reports, scenario));
    const isAhead = data.reportsCut === null && cheapest(best ? [reports, best] : [reports], scenario) === reports;
    const isBest = best && cheapest([reports, best], scenario) === reports;
    return {
      "versus-cost": cost,
      "ahead-cost": cost,
      "behind-cost": cost,
      ahead: isAhead,
      second: isAhead,
      first: !isAhead,
      behind: !isAhead && !isBest,
      "behind-breach": brokenLimits(reports, scenario).length > 0,
    };
  }

  const { m } = rule;
  const lacksCosts = !scenario.costs && !faults.fp && !faults.fn;
  const [low, high] = candidate.bars?.ends.map((end) => candidate.levels?.[end - 1] ?? end) ?? [];
  const says = {
    name: words.candidates[state.model],
    scores: Boolean(candidate.bars),
    stretched: Boolean(candidate.bars?.isStretched),
    typing: Boolean(candidate.bars),
    low,
    high,
    priced: !lacksCosts,
    unpriced: lacksCosts,
    elsewhere: scenario.prevalence != null,
    changed: isPriced && !scenario.isOwn && data.costs !== null,
    infeasible: isPriced && !best,
    left: candidate.flagsLow ? words.fewer : words.more,
    right: candidate.flagsLow ? words.more : words.fewer,
    ...(best && winner()),
    ...(isPriced && data.reportsRule && comparison(data.reportsRule)),
  };
  if (!faults.threshold) Object.assign(says, threshold(), counts(m));
  if (!faults.threshold && !faults.prevalence) {
    Object.assign(says, practice(m), isPriced && price(costOf(rule, scenario)));
  }
  return { rule, best, faults, says, position: cutInWords(rule) };
}
