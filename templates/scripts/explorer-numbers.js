// Numbers, written as the rest of the report does (formatting.py).
function numbersFor({ mark, priced }) {
  const fixed = (value, places) => {
    const digits = { minimumFractionDigits: places, maximumFractionDigits: places };
    const size = Number(Math.abs(value).toPrecision(15));
    const text = size.toLocaleString("en", { ...digits, useGrouping: size >= 10000 });
    return text.replaceAll(",", "\u00a0").replace(".", mark);
  };
  const plain = (value) => (value + 0).toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 17 });
  return {
    fixed,

    // A sum of weights keeps three digits however small it is.
    count(value) {
      const isWhole = value >= 100 || Math.abs(value - Math.round(value)) < 1e-9 * value || !value;
      return isWhole ? fixed(value, 0) : String(Number(value.toPrecision(3))).replace(".", mark);
    },

    // Places are added rather than let a few pass for none, or nearly all for all.
    percent(share) {
      let places = share % 1 ? 1 : 0;
      while (places && places < 13 && Math.min(share, 1 - share) < 0.005 / 10 ** places) places += 1;
      return `${fixed(100 * share, places)}\u00a0%`;
    },

    cost(value) {
      const isWhole = Math.abs(value) >= 1000 || Math.abs(value - Math.round(value)) < 1e-12;
      const places = isWhole ? 0 : Math.max(2, 2 - Number(value.toExponential(2).split("e")[1]));
      return priced[value <= -1e-12 ? 1 : 0].replace("1", fixed(value, places));
    },

    // An estimated sum, to three digits.
    total(value) {
      const size = Number(Math.abs(value).toPrecision(15));
      const rounded = Number(size.toLocaleString("en", { maximumSignificantDigits: 3, useGrouping: false }));
      const places = plain(rounded).split(".")[1]?.length ?? 0;
      return priced[value < 0 ? 1 : 0].replace("1", fixed(rounded, places));
    },

    // Every digit. 1,234 gains a zero, so that it reads back in only one way.
    exact(value) {
      return plain(value).replace(/^-?[1-9]\d{0,2}\.\d{3}$/, "$&0").replace(".", mark).replace("-", "−");
    },
  };
}
