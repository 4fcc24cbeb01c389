// The explorer's state and controls. Events change the state, and everything is then drawn from it, the controls too.
// It writes only inside its own section, and only as text.
function explore(root) {
  const data = JSON.parse(root.dataset.results);
  const candidates = [...root.querySelector("select")].map((option) => option.text);
  const words = { ...JSON.parse(root.dataset.words), candidates };
  const part = (name) => root.querySelector(`#explorer-${name}`);
  const nameOf = (element) => element.id.replace("explorer-", "");
  const [choice, slider, suggestions, histogram] = ["model", "cut", "suggested", "histogram"].map(part);
  const THUMB = 8; // half its width, in pixels
  const state = { ...reportsRule(), typed: reportsValues() };
  let reading;

  // Each model has its own pick: a cut, and any threshold typed over it.
  function reportsRule() {
    const picks = data.candidates.map((candidate) => ({ cut: candidate.opening, typed: "" }));
    picks[data.first].cut = data.reportsCut ?? picks[data.first].cut;
    picks[data.first].runsModel = data.reportsRule?.use > 0;
    return { model: data.first, picks };
  }

  function reportsValues() {
    const write = numbersFor(data);
    const text = (value) => (value == null ? "" : write.exact(value));
    const cost = (cell) => (cell in data.columns ? "" : text(data.costs?.[cell]));
    const percent = data.prevalence && Number((100 * data.prevalence).toPrecision(15));
    return { fp: cost("fp"), fn: cost("fn"), prevalence: text(percent) };
  }

  // The slider runs the way the histogram does: low scores on the left.
  const mirrored = ({ tp, flagsLow }, position) => (flagsLow ? position : tp.length - 1 - position);

  // Writing what is already there would move a caret, or make a screen reader repeat it.
  function put(element, property, value) {
    if (element[property] !== value) element[property] = value;
  }

  function drawControls({ rule: { candidate, cut }, faults, position }) {
    choice.selectedIndex = state.model;
    root.style.setProperty("--model", choice.selectedOptions[0].dataset.colour);
    slider.max = candidate.tp.length - 1;
    slider.value = mirrored(candidate, cut);
    slider.setAttribute("aria-valuetext", position);
    for (const [name, text] of Object.entries({ ...state.typed, threshold: state.picks[state.model].typed })) {
      put(part(`given-${name}`), "value", text);
      part(`given-${name}`).setAttribute("aria-invalid", Boolean(faults[name]));
      put(part(`fault-${name}`), "textContent", words.faults[faults[name]] ?? "");
    }
    if (candidate === reading?.rule.candidate) return;
    suggestions.replaceChildren(...candidate.suggested.map((text) => new Option(text, text)));
    part("given-threshold").inputMode = candidate.isProbability ? "decimal" : "text";
  }

  function draw() {
    const next = readingOf(state, data, words);
    drawControls(next);
    reading = next;
    for (const each of root.querySelectorAll("[data-says]")) put(each, "textContent", next.says[nameOf(each)] ?? "—");
    for (const each of root.querySelectorAll("[data-shows]")) each.hidden = !next.says[nameOf(each)];
    root.classList.toggle("no-rule", Boolean(next.faults.threshold));
    drawRule(part, next.rule);
  }

  // Texts above a control may take more or fewer lines, so the page scrolls to keep it under the reader's finger.
  const redrawing = (change, control) => (event) => {
    const top = () => (control ?? event.target).getBoundingClientRect().top;
    const before = top();
    change(event);
    draw();
    scrollBy({ top: top() - before, behavior: "instant" });
  };

  function pick({ candidate = reading.rule.candidate, cut }) {
    state.model = data.candidates.indexOf(candidate);
    state.picks[state.model] = { cut, typed: "" };
  }

  const slideTo = (position) => pick({ cut: mirrored(reading.rule.candidate, position) });

  choice.onchange = redrawing(() => (state.model = choice.selectedIndex));
  slider.oninput = redrawing(() => slideTo(slider.valueAsNumber));
  onSlide(part("track"), redrawing((x) => slideTo(Math.round(x * slider.max)), slider), THUMB);
  part("track").onclick = () => slider.focus({ preventScroll: true });
  onSlide(histogram, redrawing((x) => pick({ cut: cutDrawnAt(reading.rule.candidate, x) }), histogram));
  part("given-threshold").oninput = redrawing(({ target }) => (state.picks[state.model].typed = target.value));
  for (const name of Object.keys(state.typed)) {
    part(`given-${name}`).oninput = redrawing(({ target }) => (state.typed[name] = target.value));
  }
  part("go").onclick = redrawing(() => pick(reading.best));
  part("reset").onclick = redrawing(() => Object.assign(state, reportsRule()));
  part("restore").onclick = redrawing(() => (state.typed = reportsValues()));
  // On coming back to the page, a browser may empty the controls or refill them, and tells nobody.
  addEventListener("pageshow", () => {
    draw();
    setTimeout(draw);
  });
  draw();
  for (const element of document.querySelectorAll(".interactive")) element.hidden = false;
}

document.querySelectorAll("#explorer").forEach(explore);
