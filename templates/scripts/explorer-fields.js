// What the reader types. Each reading is { value }, null if the field is empty, or { fault }, which the template words.

// It must mean only one number (notation.py). `power` moves the decimal mark, which dividing would not do exactly.
function readNumber(text, power = 0) {
  const bare = text.trim().replace("−", "-").replace(/(\d)\s(?=\d{3}(\D|$))/g, "$1");
  if (!bare) return { value: null };
  if (/^[+-]?[1-9]\d{0,2}[.,]\d{3}$/.test(bare)) return { fault: "ambiguous" };
  if (/^[+-]?\d{1,3}([.,]\d{3})+[.,]\d+$/.test(bare)) return { fault: "grouped" };
  const parts = bare.match(/^([+-]?(?:\d+[.,]?\d*|[.,]\d+))(?:e([+-]?\d{1,3}))?$/i);
  if (!parts) return { fault: "notNumber" };
  const value = Number(`${parts[1].replace(",", ".")}e${Number(parts[2] ?? 0) + power}`);
  return Number.isFinite(value) ? { value } : { fault: "tooLarge" };
}

// A sign with no number is not an empty field.
const without = (text, sign) => text.replace(sign, "").trim() || text;

function readCost(text, ofRightAnswer, symbol) {
  if (text.includes("%")) return { fault: "percentCost" };
  const read = readNumber(without(text, symbol));
  if (read.value == null) return read;
  if (Math.abs(read.value) >= 1e15) return { fault: "tooLarge" };
  if (read.value < ofRightAnswer) return { fault: ofRightAnswer ? "underRightAnswer" : "negative" };
  return read;
}

function readPrevalence(text) {
  const read = readNumber(without(text, "%"), -2);
  if (read.value == null) return read;
  if (read.value <= 0 || read.value >= 1) return { fault: "notPercent" };
  return Math.min(read.value, 1 - read.value) < 1e-9 ? { fault: "tooRare" } : read;
}

// A level's threshold is its rank.
function readLevel(text, levels) {
  const name = text.trim();
  if (!name) return { value: null };
  const alike = (level) => level.localeCompare(name, "es", { sensitivity: "base" }) === 0;
  const rank = levels.indexOf(name) + 1 || levels.findIndex(alike) + 1;
  return rank ? { value: rank } : { fault: "notLevel" };
}

function readThreshold(text, { levels, unit, isProbability }) {
  if (levels) return readLevel(text, levels);
  const bare = text.trim();
  const hasUnit = unit && bare.toLowerCase().endsWith(unit.toLowerCase());
  const number = (hasUnit && bare.slice(0, -unit.length)) || bare;
  const isPercent = number.endsWith("%");
  if (isPercent && !isProbability) return { fault: "percentScore" };
  const read = isPercent ? readNumber(without(number, "%"), -2) : readNumber(number);
  return isProbability && (read.value < 0 || read.value > 1) ? { fault: "notProbability" } : read;
}

// The costs and the prevalence as typed, over the report's. An empty field leaves a cost column in force.
function readScenario(typed, data) {
  const own = data.costs ?? { tp: 0, tn: 0 };
  const symbol = data.priced[0].replace("1", "").trim() || /[€$]/;
  const fp = readCost(typed.fp, own.tn, symbol);
  const fn = readCost(typed.fn, own.tp, symbol);
  const prevalence = readPrevalence(typed.prevalence);
  const byColumn = Object.keys(data.columns).filter((cell) => !typed[cell]?.trim());
  const priced = (cell, read) => (byColumn.includes(cell) ? own[cell] : read.value);
  const costs = { ...own, fp: priced("fp", fp), fn: priced("fn", fn) };
  const isIndifferent = costs.fp === costs.tn && costs.fn === costs.tp;
  const faults = { fp: fp.fault, fn: isIndifferent ? "indifferent" : fn.fault, prevalence: prevalence.fault };
  const keepsColumns = byColumn.length === Object.keys(data.columns).length;
  const same = (a, b) => a === b || Math.abs(a - b) < 1e-14 * Math.abs(b);
  return {
    faults,
    costs: costs.fp == null || costs.fn == null || isIndifferent ? null : costs,
    byColumn,
    reviewFee: data.reviewFee,
    prevalence: prevalence.value,
    limits: data.limits,
    slack: data.slack,
    isOwn: keepsColumns && same(costs.fp, own.fp) && same(costs.fn, own.fn) && same(prevalence.value, data.prevalence),
  };
}
