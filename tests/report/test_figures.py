"""The figures as pictures of their own, on stretched axes, and with many periods or groups."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from kinds import COSTS, report_of
from PIL import Image
from samples import generated, text

import informe
from informe.report.figures.drawings import DRAWINGS, draw_figure
from informe.report.figures.gallery import file_names
from informe.report.figures.style import house_style
from informe.wording.names import Names
from informe.wording.terms import terms

slow = pytest.mark.slow


def picture(kind, name):
    return next(each for each in report_of(kind).figures if each.name == name)


def words_in(picture):
    """Its letters are outlines, each line of them after a comment."""
    return " ".join(re.findall("<!-- (.*?) -->", picture.svg().decode())).replace("\xa0", " ")


def test_every_drawing_has_a_file_name_and_a_title():
    assert set(terms()["drawings"]) == set(DRAWINGS)


@slow
@pytest.mark.parametrize("kind", ["groups and months", "everything wrong"])
def test_the_pictures_are_the_figures_of_the_page_in_its_order(kind):
    report = report_of(kind)
    page = BeautifulSoup(report.to_html(), "html.parser")
    assert [each.request.id for each in report.figures] == [
        svg["id"] for svg in page.select(".icons svg, .chart")
    ]
    numbered = [(each.number, each.request.id) for each in report.figures if each.number]
    assert numbered == list(enumerate((svg["id"] for svg in page.select("figure .chart")), 1))


@slow
@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("en-la-practica", ["«bosque» con umbral", "falsas alarmas", "positivos no detectados"]),
        ("curvas-roc", ["«bosque»: intervalo del 95 %", "«logistica», con umbral"]),
        ("grupos-bosque-region", ["según «region»: bosque", "conjunto de los casos", "intervalo del 95 %"]),
    ],
)
def test_a_picture_says_what_the_page_leaves_to_its_caption(name, said):
    words = words_in(picture("groups and months", name))
    assert [each for each in said if each not in words] == []


def distance(box, line):
    """From a box to a line, both in pixels, by walking along the line."""
    dots = line.get_transform().transform_path(line.get_path()).interpolated(40).vertices
    return np.hypot(*np.maximum(0, np.maximum(box.min - dots, dots - box.max)).T).min()


@slow
@pytest.mark.parametrize("name", ["curvas-roc", "curvas-roc-especificidad"])
@pytest.mark.parametrize("kind", ["fraud", "cancer", "everything wrong", "twelve models"])
def test_each_roc_curve_is_labelled_with_its_auc_and_no_label_is_beside_another_curve(kind, name):
    models = report_of(kind).results.models
    with house_style():
        figure = draw_figure(picture(kind, name).request)
        figure.set_dpi(72)
        figure.draw_without_rendering()
        (axes,) = figure.axes
        texts = [*axes.texts, *(text for key in figure.legends for text in key.texts)]
        labels = [(text, text.get_window_extent()) for text in texts if "AUC" in text.get_text()]
    curves = [line for line in axes.lines if line.get_zorder() == 3]
    assert axes.bbox.width == pytest.approx(axes.bbox.height)
    for model, curve, (label, box) in zip(models, curves, labels, strict=True):
        auc = re.search(r"AUC ([\d,]+)", label.get_text())[1]
        assert float(auc.replace(",", ".")) == pytest.approx(model.auc.value, abs=0.001)
        assert figure.bbox.contains(*box.min)
        assert figure.bbox.contains(*box.max)
        nearest_rival = min(distance(box, other) for other in curves if other is not curve)
        assert nearest_rival > min(distance(box, curve), 10)


@slow
def test_a_breakdown_is_drawn_once_and_the_first_that_differs_is_in_the_body():
    page = BeautifulSoup(report_of("groups and months").to_html(), "html.parser")
    (figure,) = page.select("#groups figure, #group_details figure")
    assert figure.find_parent("section")["id"] == "groups"
    assert "Levante" in figure.svg.get_text()


@slow
def test_a_picture_is_opaque_has_a_clear_margin_and_needs_no_typeface():
    calibration = picture("groups and months", "calibracion-bosque-logistica")
    pixels = np.array(Image.open(io.BytesIO(calibration.png(100))).convert("RGBA"))
    assert (pixels[..., 3] == 255).all()
    assert (pixels[5:-5, 5:-5] < 255).sum() == (pixels < 255).sum() > 0
    assert b"<text" not in calibration.svg()


@slow
def test_file_names_are_safe_and_differ_on_any_disk():
    request = picture("groups and months", "puntuaciones-bosque").request
    called = ["Árbol", "arbol", "ARBOL", "arbol_2", "../../x", "模型", "W" * 300]
    names = file_names([replace(request, names=Names({"bosque": name})) for name in called])
    endings = ["-arbol", "-arbol_2", "-arbol_3", "-arbol-2", "-x", ""]
    assert names[:-1] == [f"puntuaciones{ending}" for ending in endings]
    assert re.fullmatch("[a-z-]{20,80}", names[-1])


@slow
def test_on_a_stretched_axis_the_ticks_and_the_cut_are_at_the_log_odds_of_their_values():
    model = report_of("groups and months").results.models[0]
    with house_style():
        axes = draw_figure(picture("groups and months", "puntuaciones-bosque").request).axes[0]
    values = np.array([float(label.get_text().replace(",", ".")) for label in axes.get_xticklabels()])
    assert {0, 0.01, 0.1, 0.5} <= set(values)
    values, knee = np.append(values, model.threshold), model.scale.knee
    cut = next(line for line in axes.lines if line.get_linewidth() == 1.1).get_xdata()[0]
    assert [*axes.get_xticks(), cut] == pytest.approx(np.log((values + knee) / (1 - values + knee)))


@slow
def test_a_caption_says_that_its_axis_is_not_linear_only_if_it_is_not():
    page = BeautifulSoup(report_of("groups and months").to_html(), "html.parser")
    stretched = [figure for figure in page.select("figure") if "escala logit" in figure.svg.get_text()]
    assert len(stretched) == 4
    assert stretched == [
        each for each in page.select("figure") if "no es lineal" in each.figcaption.get_text()
    ]
    assert "no es lineal" not in text(report_of("pressure"), "figcaption")


@slow
def test_many_periods_and_groups_get_one_chart_and_a_table_that_keeps_those_that_stand_out():
    size = 12_000
    data, rows = generated(size, m=2), np.arange(size)
    month, office = rows % 48, rows // 240
    data["m"] = np.where((month == 5) | (office == 44), 1 - data["m"], data["m"])
    data |= {"f": [f"{2020 + k // 12}-{k % 12 + 1:02}" for k in month], "g": [f"o{k:02}" for k in office]}
    report = informe.evaluate(data, models="m", date="f", groups="g", **COSTS)
    page = BeautifulSoup(report.to_html(), "html.parser")

    periods = [cell.get_text() for cell in page.select("#periods tbody th")]
    assert periods == ["2020-06", *(f"2023-{k:02}" for k in range(2, 13))]
    assert "12 de los 48 periodos" in text(report, "#periods")
    assert {"2020", "2021", "2022", "2023"} <= {label.get_text() for label in page.select("#periods text")}

    groups = [cell.get_text() for cell in page.select_one("#group_details tbody").select("th")]
    assert len(groups) == 12
    assert "o44" in groups
    (figure,) = page.select("#group_details figure")
    assert "o44" in figure.svg.get_text()
    assert "o44" in page.select_one("#groups figure svg").get_text()
    assert "36 de los 50 grupos" in " ".join(figure.figcaption.get_text().split())


@slow
@pytest.mark.parametrize("kind", ["groups and months", "credit"])
def test_on_a_phone_every_word_of_a_chart_is_whole_in_a_panel_and_large_enough(kind, visit):
    page = visit(report_of(kind).to_html(), width=390)
    faults = page.locator(".drawing").evaluate_all(
        """(drawings) => drawings.flatMap((drawing) => {
          const windows = [...drawing.querySelectorAll(".panel svg")].map((svg) => svg.viewBox.baseVal);
          const sizes = [...drawing.querySelectorAll(".panel")].map((svg) => 8.5 * svg.getScreenCTM().a);
          const chart = drawing.querySelector(".chart");
          chart.style.height = "auto";
          const frame = chart.getBoundingClientRect(), zoom = frame.width / chart.viewBox.baseVal.width;
          const cut = [...chart.querySelectorAll("text")].filter((text) => {
            const box = text.getBoundingClientRect();
            const left = (box.left - frame.left) / zoom, right = (box.right - frame.left) / zoom;
            return !windows.some((each) => left >= each.x - 1 && right <= each.x + each.width + 1);
          });
          return [...cut.map((text) => text.textContent), ...sizes.filter((pixels) => pixels < 8.9)];
        })"""
    )
    assert faults == []


def test_class_aucs_that_print_alike_are_not_given_as_a_range():
    odds = np.exp(np.random.default_rng(0).normal([2, 0, 0], size=(300, 3)))
    shares = odds / odds.sum(axis=1, keepdims=True)
    # The three classes mirror one another, but for one missing case.
    rotated = np.concatenate([np.roll(shares, real, axis=1) for real in range(3)])[1:]
    table = {"real": np.repeat(range(3), 300)[1:]} | {f"p_{k}": rotated[:, k] for k in range(3)}
    assert "en todas las clases" in text(informe.evaluate(table, models="p_{clase}"), "#class_curves")
