"""The explorer in real Chromium. Its numbers are checked against the rows, and against Python's."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import ON_SCREEN, SETTLED
from kinds import report_of
from playwright.sync_api import expect
from samples import DATA, ROOT, from_matrix, generated, sample

import informe
from informe.report.outline.contents import PLAN
from informe.wording.formatting import Formatter

pytestmark = pytest.mark.slow
CELLS = ("tp", "fn", "fp", "tn")
EUROS = Formatter(currency="EUR")


@pytest.fixture(scope="module")
def tab(browser):
    """Gives one tab for each kind of screen, since opening a tab takes longer than most tests."""
    faults = []

    @cache
    def of_screen(width, **options):
        screen = {"viewport": {"width": width, "height": 800}, "reduced_motion": "reduce"}
        page = browser.new_page(offline=True, **screen, **options)
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        return page

    return of_screen, faults


@pytest.fixture
def visit(tab, tmp_path):
    """Loads a page afresh in a shared tab, and fails the test if it asks for anything or logs an error."""
    of_screen, faults = tab
    faults.clear()

    def opened(html, width=1280, **options):
        (tmp_path / "informe.html").write_text(html, encoding="utf-8")
        page = of_screen(width, **options)
        page.goto((tmp_path / "informe.html").as_uri())
        return page

    yield opened
    assert faults == []


def explorer_page(report):
    """The page with only the summary and the explorer. The other sections take most of the time."""
    omit = tuple(each.id for each in PLAN if each.id not in ("summary", "explorer"))
    settings = report.results.settings.model_copy(update={"omit": omit})
    return informe.Report(report.results.model_copy(update={"settings": settings})).to_html()


@cache
def html_of(kind):
    return explorer_page(report_of(kind))


@cache
def with_no_costs():
    return explorer_page(sample("three", cost_fp=None, cost_fn=None, locale="es_MX", currency="MXN"))


def type_in(page, **texts):
    """Fill some fields in one call to the browser. The tests that are about typing use its keyboard."""
    page.evaluate(
        """(texts) => Object.entries(texts).forEach(([name, text]) => {
            const field = document.querySelector(`#explorer-given-${name}`);
            field.value = text;
            field.dispatchEvent(new Event("input"));
        })""",
        {name: str(text) for name, text in texts.items()},
    )


def suggested(page):
    return page.locator("#explorer-suggested option").all_text_contents()


def counted(real, flagged):
    return dict(zip(CELLS, np.bincount(2 * (real == 0) + ~flagged, minlength=4).tolist(), strict=True))


def shown(page, name):
    return all_shown(page, [name])[name]


def all_shown(page, names):
    script = "(names) => names.map((name) => document.querySelector(`#explorer-${name}`).textContent)"
    return dict(zip(names, page.evaluate(script, list(names)), strict=True))


def press(page, name):
    page.evaluate(f"document.querySelector('#explorer-{name}').click()")


def matrix(page):
    return {cell: int(re.sub(r"\D", "", text)) for cell, text in all_shown(page, CELLS).items()}


def visible_text(page, name):
    return " ".join(page.evaluate(f"document.querySelector('#explorer-{name}').innerText").split())


def story(page):
    return visible_text(page, "story").partition("Esta regla")[2]


def closing(page):
    return visible_text(page, "outcome").partition(story(page))[2].strip()


@pytest.mark.parametrize(
    "kind",
    [
        "fraud",
        "three",
        "backwards",
        "keep",
        "change",
        "gains",
        "constant",
        "grades",
        "billions",
        "odd names",
        "credit",
    ],
)
def test_it_opens_on_the_reports_own_rule(kind, visit):
    report = report_of(kind)
    page, rule = visit(html_of(kind)), report.results.recommendation
    formatter = Formatter(currency=report.results.settings.currency)
    assert matrix(page) == vars(rule.confusion)
    assert shown(page, "cost") == formatter.cost(rule.cost_per_case)
    assert shown(page, "least") == formatter.cost(rule.options[0].cost_per_case)
    assert page.evaluate("document.querySelector('#explorer-reports').checkVisibility()")
    if rule.threshold is not None:
        assert shown(page, "threshold").startswith(formatter.threshold(rule.threshold) + " o ")
        told = [int(n.replace(" ", "")) for n in re.findall(r"(?:detecta|evita) (\d[\d ]*)", story(page))]
        assert told == [rule.frequencies.tp]


def test_every_threshold_offered_has_the_counts_of_the_rows(visit):
    page, rows = visit(html_of("fraud")), pd.read_csv(DATA / "fraude_sintetico.csv")
    page.select_option("#explorer-model", index=1)
    seen = page.evaluate(
        """(names) => {
            const slider = document.querySelector("#explorer-cut");
            return Array.from({length: slider.max - 1}, (_, k) => {
                slider.value = k + 1;
                slider.dispatchEvent(new Event("input"));
                return names.map((name) => document.querySelector(`#explorer-${name}`).textContent);
            });
        }""",
        ["threshold", "tp", "fp", "cost", "sensitivity"],
    )
    assert len(seen) > 150
    for threshold, *figures in seen:
        flagged = rows.logistica >= float(threshold.split()[0].replace(",", "."))
        tp, fp, fn = np.bincount(2 * ~flagged + (rows.fraude == 0), minlength=3)[:3].tolist()
        cost = EUROS.cost((5 * fp + 120 * fn) / len(rows))
        assert figures == [str(tp), str(fp), cost, EUROS.percent(tp / (tp + fn))]


def test_with_no_floor_other_costs_give_the_winner_that_python_gives(visit):
    rows, use = generated(1500, prevalence=0.1, a=1.4, b=2), {"b": 0.5}

    def report(**costs):
        return informe.evaluate(rows, currency="EUR", min_cell=1, cost_use=use, **costs)

    page, winners = visit(explorer_page(report(cost_fp=5, cost_fn=120))), []
    assert "Usar «b» cuesta 0,5\u00a0€ por caso" in shown(page, "assumed")
    for fp, fn, percent in [("1", "1", ""), ("2,5", "900", "0,5"), ("40", "7.5", "60 %"), ("1", "0", "")]:
        type_in(page, fp=fp, fn=fn, prevalence=percent)
        other = report(cost_fp=fp, cost_fn=fn, prevalence=f"{percent.strip('%')}%" if percent else None)
        best = other.results.recommendation.options[0]
        winner = best.model and f"«{best.model}» ({EUROS.threshold(best.threshold)} o más)"
        assert shown(page, "winner") == (winner or "no señalar ningún caso")
        assert shown(page, "least") == EUROS.cost(best.cost_per_case)
        press(page, "go")
        assert matrix(page) == vars(best.confusion)
        assert f"{best.frequencies.fn} y " in story(page)
        assert shown(page, "base") == EUROS.count(best.frequencies.n)
        winners.append(best.model)
    assert set(winners) == {"a", "b", None}


def test_a_threshold_that_flags_nobody_still_pays_for_its_model(visit):
    rows = generated(m=0)
    costs = {"cost_fp": 100, "cost_fn": 1, "cost_use": {"m": 0.001}, "currency": "EUR"}
    report = informe.evaluate(rows, threshold=1, sample="entrenamiento", **costs)
    assert report.results.recommendation.model == "m"
    page, of_misses = visit(explorer_page(report)), np.mean(rows["real"])
    assert shown(page, "cost") == EUROS.cost(of_misses + 0.001)
    press(page, "go")
    assert shown(page, "cost") == shown(page, "least") == EUROS.cost(of_misses)


def test_dragging_moves_everything_together_and_a_click_undoes_it(visit):
    page = visit(html_of("fraud"))

    def state():
        drawn = [page.get_attribute("#explorer-line", "x1"), page.get_attribute("#explorer-point", "cy")]
        return [*drawn, matrix(page), story(page), shown(page, "cost"), page.input_value("#explorer-cut")]

    def report():
        return page.locator("section:not(#explorer)").all_text_contents()

    opening, untouched = state(), report()
    page.hover("#explorer-histogram", position={"x": 30, "y": 40})
    page.mouse.down()
    page.hover("#explorer-histogram")
    page.mouse.up()
    assert float(state()[0]) == pytest.approx(0.5, abs=0.02)
    assert [before for before, now in zip(opening, state(), strict=True) if before == now] == []
    page.fill("#explorer-given-fp", "80")
    assert report() == untouched
    page.get_by_role("button", name="Volver a la regla del informe").click()
    m = matrix(page)
    assert (m, page.input_value("#explorer-given-fp")) == (opening[2], "80")
    assert shown(page, "cost") == EUROS.cost((80 * m["fp"] + 120 * m["fn"]) / sum(m.values()))
    page.get_by_role("button", name="Restaurar").click()
    assert state() == opening


def test_piled_scores_are_spread_along_an_axis_that_says_so(visit):
    page = visit(html_of("fraud"))
    assert float(shown(page, "threshold").split()[0].replace(",", ".")) < 0.05
    assert 0.25 < float(page.get_attribute("#explorer-line", "x1")) < 0.6
    expect(page.locator("#explorer-stretched")).to_be_visible()
    expect(visit(html_of("pressure in its words")).locator("#explorer-stretched")).to_be_hidden()


def test_the_keyboard_moves_the_threshold_and_a_screen_reader_hears_it(visit):
    page = visit(html_of("pressure in its words"))
    slider = page.get_by_role("slider", name="Umbral")
    expect(page.locator("label[for=explorer-cut]")).to_be_visible()
    assert (shown(page, "left"), shown(page, "right")) == ("señala más", "señala menos")
    before = int(slider.get_attribute("aria-valuetext").split()[0])
    slider.press("ArrowRight")
    assert slider.get_attribute("aria-valuetext") == f"{before + 1} mmHg o más"


REFUSALS = [
    ("fn", "1.200", "miles o decimales"),
    ("fn", "1.200,50", "sin separador de miles"),
    ("fn", "1e20", "demasiado grande"),
    ("fp", "-3", "negativo"),
    ("fp", "mucho", "No es un número"),
    ("fp", "1 2", "No es un número"),
    ("fp", "5 %", "no un porcentaje"),
    ("prevalence", "100", "menor que 100"),
    ("prevalence", "0,00000001", "demasiado cerca"),
    ("prevalence", "%", "No es un número"),
    ("threshold", "15", "entre 0 y 1"),
    ("threshold", "alto", "No es un número"),
]


def test_each_refusal_names_its_cause_by_its_field_and_leaves_no_figure_that_rests_on_it(visit):
    page = visit(html_of("fraud"))
    resting = {"fp": {"cost"}, "fn": {"cost"}, "prevalence": {"cost", "ppv"}}
    resting["threshold"] = {"cost", "ppv", "tp", "threshold"}
    for name, value, cause in REFUSALS:
        type_in(page, **{name: value})
        assert cause in shown(page, f"fault-{name}")
        assert page.locator("[id^=explorer-fault]:not(:empty), [aria-invalid=true]").count() == 2
        figures = all_shown(page, resting["threshold"])
        assert {each for each, text in figures.items() if text == "—"} == resting[name]
        assert page.is_visible("#explorer-winner") == (name == "threshold")
        press(page, "reset" if name == "threshold" else "restore")
    type_in(page, fp="0", fn="0")
    assert "da igual acertar" in shown(page, "fault-fn")


def test_a_typed_threshold_has_its_own_counts_or_names_the_one_that_is_shown(visit):
    page, rows = visit(html_of("fraud")), pd.read_csv(DATA / "fraude_sintetico.csv")
    page.select_option("#explorer-model", index=1)
    assert {"0,05", "0,1", "0,5"} <= set(suggested(page))
    for text, number in [("0,1", "0,1"), ("0.37", "0,37"), ("7 %", "0,07"), (",005", "0,005"), ("1", "1")]:
        type_in(page, threshold=text)
        assert shown(page, "threshold") == f"{number} o más"
        assert matrix(page) == counted(rows.fraude, rows.logistica >= float(number.replace(",", ".")))
        assert page.is_hidden("#explorer-inexact")

    type_in(page, threshold="0,012345")
    instead = shown(page, "threshold")
    assert instead != "0,012345 o más"
    assert matrix(page) == counted(rows.fraude, rows.logistica >= float(instead.split()[0].replace(",", ".")))
    expect(page.locator("#explorer-inexact")).to_be_visible()
    assert re.search(f"no guarda los recuentos de 0,012345.*: {instead}", shown(page, "inexact"))


def test_a_threshold_is_typed_in_its_unit_as_a_level_or_from_the_low_end(visit):
    page, rows = visit(html_of("pressure in its words")), pd.read_csv(DATA / "tension_sintetica.csv")
    (model,) = report_of("pressure in its words").results.models
    assert "150" in suggested(page)
    type_in(page, threshold="150 mmHg")
    assert shown(page, "threshold") == "150 mmHg o más"
    assert int(shown(page, "tp")) + int(shown(page, "fp")) == (rows[model.name] >= 150).sum()
    type_in(page, threshold="15 %")
    assert "sin %" in shown(page, "fault-threshold")

    rows = generated(200)
    rank = np.ceil(4 * rows["m"]).astype(int)
    levels = ["Crítico", "Alto", "Medio", "Bajo"]
    rows["m"] = np.array(levels)[4 - rank]
    page = visit(
        explorer_page(informe.evaluate(rows, models="m", order={"m": levels}, lower_is_positive="m"))
    )
    assert suggested(page) == levels
    for k, level in enumerate(levels):
        type_in(page, threshold=level.lower())
        assert shown(page, "threshold") == f"{level} o menos"
        assert matrix(page) == counted(rows["real"], rank >= 4 - k)
    type_in(page, threshold="2")
    assert "No es un nivel" in shown(page, "fault-threshold")


def test_cost_columns_keep_their_sums_when_another_field_changes(visit):
    random, rows = np.random.default_rng(5), generated(500, m=2)
    rows |= {"w": random.uniform(0.5, 3, 500), "importe": 20 + 300 * rows["m"] * random.random(500)}
    rows |= {"gestion": random.uniform(0, 9, 500)}
    costs = {"cost_fn": "importe", "cost_tp": "gestion", "cost_fp": 15, "cost_tn": 1}
    page = visit(
        explorer_page(informe.evaluate(rows, models="m", weight="w", currency="EUR", min_cell=1, **costs))
    )
    real, flagged = rows["real"] == 1, rows["m"] >= 0.3
    for fp, fn, percent in [(15, "", ""), (14, "", ""), (14, "", 2), (14, 80, 2), (3, "", 60)]:
        type_in(page, threshold="0,3", fp=fp, fn=fn, prevalence=percent)
        paid = np.where(
            real, np.where(flagged, rows["gestion"], fn or rows["importe"]), np.where(flagged, fp, 1)
        )
        means = [np.average(paid[side], weights=rows["w"][side]) for side in (real, ~real)]
        share = percent / 100 if percent else np.average(real, weights=rows["w"])
        assert shown(page, "cost") == EUROS.cost(share * means[0] + (1 - share) * means[1])
    assert "es el de «importe» en cada caso" in shown(page, "assumed")


def test_a_report_of_schema_1_opens_on_its_rule(visit):
    report = informe.load(ROOT / "tests/stored/schema-1/informe.json")
    assert matrix(visit(explorer_page(report))) == vars(report.results.recommendation.confusion)


def test_its_rates_yearly_sum_and_limits_are_the_reports(visit):
    options = {
        "prevalence": "1%",
        "volume": 250_000,
        "cost_tp": 2.5,
        "capacity": "3%",
        "min_specificity": 0.9,
    }
    report = sample("fraud", **options)
    page, rule = visit(explorer_page(report)), report.results.recommendation
    (model,) = (each for each in report.results.models if each.name == rule.model)
    rates = model.indicators | model.at_prevalence
    for key in ("sensitivity", "specificity", "ppv", "npv"):
        assert shown(page, key) == EUROS.percent(rates[key].value)
    (capacity,) = (each for each in report.results.limits.items if each.name == "capacity")
    assert shown(page, "flagged") == EUROS.percent(capacity.seen)
    assert shown(page, "yearly") == EUROS.total(250_000 * rule.cost_per_case)
    assert "2,5\u00a0€" in shown(page, "assumed")

    def limits():
        judged = [shown(page, "limit-capacity"), shown(page, "limit-min_specificity")]
        return [*judged, page.is_visible("#explorer-breach")]

    assert limits() == ["se cumple", "se cumple", False]
    type_in(page, prevalence=30)
    assert limits() == ["no se cumple", "se cumple", True]
    type_in(page, threshold=0)
    assert (shown(page, "npv"), shown(page, "flagged")) == ("no definido", EUROS.percent(1))


@pytest.mark.parametrize("kind", ["review", "by case"])
def test_a_rule_that_is_more_than_a_threshold_is_said_not_to_be_the_one_shown(kind, visit):
    page, results = visit(html_of(kind)), report_of(kind).results
    assert "y la del informe no lo es" in page.inner_text("#explorer .note >> nth=0")
    assert page.is_visible("#explorer-other")
    formatter = Formatter(currency=results.settings.currency)
    assert shown(page, "versus-cost") == formatter.cost(results.recommendation.cost_per_case)
    assert re.match("Lo más barato aquí es la regla del informe.* Le sigue «", closing(page))
    (model,) = (each for each in results.models if each.name == results.recommendation.model)
    assert matrix(page) == vars(model.optimum.confusion)


@pytest.mark.parametrize("options", [{"cost_review": 6}, {"rule": "por-caso"}])
def test_a_rule_that_is_more_than_a_threshold_follows_the_typed_costs(options, visit):
    random, rows = np.random.default_rng(3), pd.DataFrame(generated(1500, m=2))
    rows["w"], rows["importe"] = random.uniform(0.5, 3, 1500), random.choice([10, 60, 600], 1500)
    costs = {"cost_fp": 30, "cost_fn": "importe", "cost_tp": 1, "cost_use": {"m": 0.25}}
    report = informe.evaluate(rows, models="m", weight="w", currency="EUR", **costs, **options)
    page, rule = visit(explorer_page(report)), report.results.recommendation
    assert not rule.is_one_threshold
    assert shown(page, "versus-cost") == EUROS.cost(rule.cost_per_case)
    bar = np.full(1500, rule.threshold or np.inf)
    for step in rule.steps:
        bar[rows.importe >= (step.start or 0)] = -np.inf if step.flags_all else step.threshold or np.inf
    real, flagged = rows.real == 1, rows.m >= bar
    reviewed = ~flagged & (rows.m >= (rule.review.threshold if rule.review else np.inf))
    for fp, fn, percent, is_ahead in [(30, "", "", True), (33, "", 25, True), (0.5, 900, 60, False)]:
        type_in(page, fp=fp, fn=fn, prevalence=percent)
        paid = (
            np.where(real, np.where(flagged | reviewed, 1, fn or rows.importe), fp * flagged) + 6 * reviewed
        )
        means = [np.average(paid[side], weights=rows.w[side]) for side in (real, ~real)]
        share = percent / 100 if percent else np.average(real, weights=rows.w)
        cost = EUROS.cost(share * means[0] + (1 - share) * means[1] + 0.25)
        assert page.inner_text("#explorer-versus") == f"La regla del informe, {cost}."
        assert closing(page).startswith("Lo más barato aquí es la regla del informe") == is_ahead
        assert shown(page, "ahead-cost" if is_ahead else "behind-cost") == cost
        assert page.is_visible("#explorer-behind") != is_ahead


def test_a_fraction_of_a_case_is_not_rounded_to_a_whole_one(visit):
    page = visit(explorer_page(from_matrix(991, 300, 9, 98_700)))
    assert re.fullmatch(r", de media, detecta 9,91, \D+ 0,09 y \w+ 3 falsas alarmas\.", story(page))
    type_in(page, prevalence=90)
    assert re.fullmatch(r", de media, detecta 892, \D+ 8 y \w+ 0,3 falsas alarmas\.", story(page))
    type_in(page, prevalence=10)
    assert re.fullmatch(r" detecta 99, \D+ 1 y \w+ 3 falsas alarmas\.", story(page))


def test_another_model_opens_as_the_report_shows_it_and_each_keeps_its_rule(visit):
    page, models = visit(html_of("fraud")), report_of("fraud").results.models
    first = page.evaluate("document.querySelector('#explorer-model').selectedIndex")
    type_in(page, threshold="0,3")
    left = matrix(page)
    page.select_option("#explorer-model", index=1 - first)
    assert matrix(page) == vars(models[1 - first].confusion)
    assert page.input_value("#explorer-given-threshold") == ""
    page.select_option("#explorer-model", index=first)
    assert (shown(page, "threshold"), matrix(page)) == ("0,3 o más", left)


@pytest.mark.parametrize("name", ["histogram", "track"])
def test_a_finger_that_scrolls_moves_nothing_and_a_tap_or_a_sideways_drag_does(name, visit):
    page = visit(html_of("fraud"), 390, has_touch=True, is_mobile=True)
    target, opening = page.locator(f"#explorer-{name}"), shown(page, "threshold")
    protocol = page.context.new_cdp_session(page)

    def swipe(across, down):
        target.evaluate("(element) => element.scrollIntoView({block: 'center'})")
        box, scrolled = target.bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2
        for k, kind in enumerate(["touchStart", *["touchMove"] * 8]):
            point = {"x": x + across * k / 8, "y": y + down * k / 8}
            protocol.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        page.wait_for_timeout(200)  # or it would be a fling, which the next tap only stops
        protocol.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.evaluate("scrollY") - scrolled

    assert swipe(-90, 6) == 0
    dragged = shown(page, "threshold")
    assert dragged != opening
    target.tap(position={"x": 40, "y": 15})
    expect(page.locator("#explorer-threshold")).not_to_have_text(dragged)
    tapped = shown(page, "threshold")
    assert swipe(-20, -160) > 100
    assert shown(page, "threshold") == tapped


def test_on_a_phone_the_threshold_and_its_cost_are_in_view_from_every_control(visit):
    page = visit(html_of("keep"), 390, has_touch=True, is_mobile=True)
    is_on_top = """(element) => {
        const {x, y} = element.getClientRects()[0];
        return document.elementFromPoint(x + 2, y + 4) === element;
    }"""
    for control in ("histogram", "given-threshold", "given-prevalence"):
        page.locator(f"#explorer-{control}").evaluate(
            "(element) => element.scrollIntoView({block: 'center'})"
        )
        for name in ("threshold", "cost", "yearly"):
            assert page.locator(f"#explorer-{name}").evaluate(is_on_top), (control, name)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_on_a_phone_a_field_stays_still_while_the_texts_above_it_change(visit):
    page = visit(with_no_costs(), 390, has_touch=True, is_mobile=True)
    page.evaluate("document.body.style.paddingBottom = '100vh'")  # in place of the omitted sections
    heights = set()
    for name, text in [("fp", "1"), ("fn", "2x"), ("prevalence", "5x")]:
        field = page.locator(f"#explorer-given-{name}")
        field.evaluate("(element) => { element.scrollIntoView({block: 'center'}); element.focus(); }")
        top = field.bounding_box()["y"]
        for key in [*text, *["Backspace"] * (len(text) - 1)]:
            page.keyboard.press(key)
            assert field.bounding_box()["y"] == pytest.approx(top, abs=1)
            heights.add(page.locator("#explorer .readout").bounding_box()["height"])
    assert len(heights) > 1


@pytest.mark.parametrize("way", ["cached", "not cached", "reload"])
def test_on_coming_back_the_controls_name_what_is_shown(way, browser, site, tmp_path):
    (tmp_path / "informe.html").write_text(html_of("fraud"), encoding="utf-8")
    folder = site if way == "cached" else tmp_path.as_uri()
    # Playwright loses track of a page that comes out of the cache, so Chromium is asked directly.
    with browser.new_context() as context:
        page = context.new_page()
        protocol = context.new_cdp_session(page)

        def value(script):
            return protocol.send("Runtime.evaluate", {"expression": script})["result"].get("value")

        page.goto(f"{folder}/informe.html")
        opening = value(ON_SCREEN)
        page.select_option(
            "#explorer-model", index=1 - int(value("document.querySelector('select').selectedIndex"))
        )
        page.fill("#explorer-given-threshold", "0,3")
        page.fill("#explorer-given-fp", "9")
        left = value(ON_SCREEN)
        assert left != opening
        if way == "reload":
            page.reload()
        else:
            page.goto(f"{folder}/otra.html")
            # Not by a script: the page that ran it could be gone before it answers.
            previous = protocol.send("Page.getNavigationHistory")["entries"][-2]
            with page.expect_event("framenavigated"):
                protocol.send("Page.navigateToHistoryEntry", {"entryId": previous["id"]})
        protocol.send("Runtime.evaluate", {"expression": SETTLED, "awaitPromise": True})
        assert value(ON_SCREEN) == (left if way == "cached" else opening)


def test_it_passes_axe_with_a_refusal_and_draws_in_the_readers_forced_colours(visit):
    page = visit(html_of("gains"), 390, forced_colors="active", color_scheme="dark")
    type_in(page, fn=-40)
    assert "menos que el acierto" in shown(page, "fault-fn")
    ink = page.locator("#explorer-cost").evaluate("(element) => getComputedStyle(element).color")
    expect(page.locator("#explorer-positives")).to_have_css("fill", ink)
    expect(page.locator("#explorer-curve")).to_have_css("stroke", ink)
    page.emulate_media(forced_colors="none")
    assert Axe().run(page, context="#explorer").response["violations"] == []


def test_with_no_costs_it_asks_for_them_and_writes_as_the_region_does(visit):
    page = visit(with_no_costs())
    expect(page.locator("#explorer-unpriced")).to_be_visible()
    page.fill("#explorer-given-fp", "1")
    page.fill("#explorer-given-fn", "1")
    assert shown(page, "winner") == "«C» invertido (los que el modelo no señala)"
    assert shown(page, "least") == "$0.180"
    assert "compruebe que las etiquetas" in closing(page)
