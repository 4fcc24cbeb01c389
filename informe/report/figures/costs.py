"""What the options cost: side by side, against each model's threshold, and as the costs change."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from informe.report.figures.annotation import Annotator
from informe.report.figures.canvas import Canvas, add_to_legend, panels
from informe.report.figures.style import FAINT, INK, MUTED, REFERENCE
from informe.report.outline.recommendation import CostBars
from informe.results.models import ModelResult
from informe.results.recommendation import RuleResult, Sweep


def option_costs(canvas: Canvas, bars: CostBars) -> Figure:
    """Draw a bar for each option's cost, and the recommended one's expected cost with its interval."""
    rows = range(len(bars.rules))
    figure, (axes,) = panels(1, 0.5 + 0.21 * len(rows), left=1.85, right=0.95, top=0.05, bottom=0.4)
    colours = [_option_colour(canvas, rule) for rule in bars.rules]
    axes.barh(rows, bars.costs, 0.65, color=colours, alpha=0.55)
    add_to_legend(axes, canvas.word("seen_cost"), linewidth=6, alpha=0.55, solid_capstyle="butt")
    names = [_option_name(canvas, rule, rule is bars.baseline) for rule in bars.rules]
    axes.set_yticks(rows, names, color=INK)
    beside = axes.get_yaxis_transform()
    for row, cost in enumerate(bars.costs):
        axes.text(1.48, row, canvas.formatter.total(cost), transform=beside, ha="right", va="center")
    if (row_chosen := bars.recommended) is not None and bars.expected.value is not None:
        axes.plot(np.array([bars.expected.low, bars.expected.high]), [row_chosen] * 2, color=INK, linewidth=1)
        axes.plot(bars.expected.value, row_chosen, "D", color=INK, markersize=4)
        label = canvas.word("expected_cost", interval=canvas.interval)
        add_to_legend(axes, label, color=INK, linewidth=1, marker="D", markersize=4)
    period = "per_year" if canvas.results.settings.volume else "per_thousand"
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=canvas.word_with_currency(period))
    canvas.number_ticks(axes.xaxis, 3)
    return figure


def _option_colour(canvas: Canvas, option: RuleResult) -> str:
    return MUTED if option.model is None else canvas.pen(canvas.results.model(option.model)).colour


def _option_name(canvas: Canvas, option: RuleResult, is_baseline: bool) -> str:
    if option.model is None:
        return canvas.word(option.action, name=canvas.names.label(option.predicted_class or "", 16))
    name = canvas.name(canvas.results.model(option.model), option.inverted)
    return canvas.word("in_use", name=name) if is_baseline else name


def cost_by_threshold(canvas: Canvas, models: Sequence[ModelResult]) -> Figure:
    """Draw the cost per case against the threshold, in a panel for each model."""
    figure, row = panels(len(models), 2.3, left=0.6, right=0.14, top=0.28)
    limits = _cost_range(canvas)
    for axes, model in zip(row, models, strict=True):
        axes.set(
            ylim=limits, xlabel=canvas.word("threshold"), ylabel=canvas.word_with_currency("cost_per_case")
        )
        _draw_threshold_costs(canvas, axes, model)
        axes.grid(True, axis="y")
        canvas.score_ticks(axes.xaxis, model, 9 // len(models) + 1)
        canvas.number_ticks(axes.yaxis, 5)
    return figure


def _trivial_costs(canvas: Canvas, model: ModelResult) -> dict[str, float]:
    """Return the costs of flagging none and all: the ends of a model's curve, less the cost of its use."""
    costs, use = (model.inverse or model).curve.cost_per_case, canvas.results.settings.use_cost(model.name)
    return {"flag_none": costs[0] - use, "flag_all": costs[-1] - use}


def _cost_range(canvas: Canvas) -> tuple[float, float]:
    """Return the cost axis that all models share. It ends a little above the cheaper trivial rule."""
    models = canvas.results.models
    curves = [(model.inverse or model).curve.cost_per_case for model in models]
    floor, trivial = min(0.0, *map(min, curves)), min(_trivial_costs(canvas, models[0]).values())
    floor = min(floor, trivial)
    trivial = max(
        [trivial, *(best.cost_per_case for each in models if (best := (each.inverse or each).optimum))]
    )
    return floor, floor + (1.35 * (trivial - floor) or 1.0)


def _draw_threshold_costs(canvas: Canvas, axes: Axes, model: ModelResult) -> None:
    """Draw one model's cost curve, its minimum, and the costs of flagging all cases and none."""
    reading, pen = model.inverse or model, canvas.pen(model)  # a backwards model competes inverted
    curve, best = reading.curve, reading.optimum
    x, y = model.scale.place(np.array(curve.thresholds[1:], dtype=float)), np.array(curve.cost_per_case[1:])
    span = list(model.scale.place(model.bars.edges) if model.bars else x)
    if best and best.threshold is not None:
        span.append(model.scale.place(best.threshold))
    margin = 0.03 * (max(span) - min(span))
    axes.set_xlim(min(span) - margin, max(span) + margin)
    axes.set_title(canvas.name(model, model.inverse is not None), color=pen.colour)
    axes.plot(x, y, color=pen.colour, marker="." if len(x) <= 20 else "", linewidth=1.2)
    annotator = Annotator(axes)
    annotator.add(x, y)
    for action, cost in _trivial_costs(canvas, model).items():
        axes.axhline(cost, **REFERENCE)
        annotator.add(axes.get_xlim(), (cost, cost), canvas.word(action), MUTED)
    if best and best.threshold is not None:
        minimum = span[-1], best.cost_per_case
        axes.plot(*minimum, pen.marker, color=pen.colour, markeredgecolor=INK, clip_on=False)
        threshold = canvas.threshold(model, best.threshold, model.inverse is not None)
        annotator.add(*minimum, canvas.word("minimum", threshold=threshold), INK)
    annotator.write_labels()


def cost_curves(canvas: Canvas, sweep: Sweep) -> Figure:
    """Draw each model's relative cost against the cost ratio, over a strip that shows which one wins."""
    figure, (axes,) = panels(1, 2.4, top=0.2)
    first, last = np.log10(sweep.along[0]), np.log10(sweep.along[-1])
    axes.set(xlim=(first, last), ylim=(-0.12, 1.05))
    axes.set(xlabel=canvas.word("cost_ratio"), ylabel=canvas.word("relative_cost"))
    powers = np.arange(round(first), round(last) + 1, 1 + (last - first) // 7)
    axes.set_xticks(powers, [canvas.tick(10.0**power) for power in powers])
    axes.set_yticks([0, 0.5, 1], [canvas.formatter.percent(share, 0) for share in (0, 0.5, 1)])
    axes.grid(True)
    annotator = Annotator(axes)
    for band in canvas.results.by_cost_ratio:
        colour = FAINT
        if band.model is not None and not band.is_thin:
            colour = canvas.pen(canvas.results.model(band.model)).colour
        ends = np.log10(np.clip([band.low, band.high or np.inf], sweep.along[0], sweep.along[-1]))
        axes.fill_between(ends, -0.12, -0.05, facecolor=colour, edgecolor="white", linewidth=0.8)
    add_to_legend(axes, canvas.word("winner_strip"), linewidth=5, color=INK, solid_capstyle="butt")
    if any(band.model is None or band.is_thin for band in canvas.results.by_cost_ratio):
        add_to_legend(axes, canvas.word("no_winner"), linewidth=5, color=FAINT, solid_capstyle="butt")
    annotator.add((first, last), (-0.07, -0.07))
    if (advice := canvas.results.recommendation) and advice.cost_ratio:
        _mark_given_costs(canvas, axes, annotator, float(np.log10(advice.cost_ratio)))
    for name, costs in sweep.by_model.items():
        model = canvas.results.model(name)
        label = canvas.name(model, model.inverse is not None)
        annotator.line(np.log10(sweep.along), costs, label, canvas.pen(model))
    annotator.write_labels()
    return figure


def decision_curve(canvas: Canvas, sweep: Sweep) -> Figure:
    """Draw each model's net benefit per 100 cases against the probability threshold."""
    figure, (axes,) = panels(1, 2.4, top=0.2)
    most = 100 * sweep.flag_all[0]  # every positive, and no charge for false alarms
    axes.set(xlim=(0, sweep.along[-1]), ylim=(-0.12 * most, 1.08 * most))
    axes.set(xlabel=canvas.word("probability_threshold"), ylabel=canvas.word("net_benefit"))
    canvas.number_ticks(axes.xaxis, 10)
    canvas.number_ticks(axes.yaxis, 5)
    annotator = Annotator(axes)
    trivial_rules = {"flag_all": np.array(sweep.flag_all), "flag_none": np.zeros(len(sweep.along))}
    for action, benefit in trivial_rules.items():
        axes.plot(sweep.along, 100 * benefit, **REFERENCE)
        annotator.add(sweep.along, 100 * benefit, canvas.word(action), MUTED)
    advice = canvas.results.recommendation
    if advice and advice.implied_threshold and advice.implied_threshold < sweep.along[-1]:
        _mark_given_costs(canvas, axes, annotator, advice.implied_threshold)
    for name, benefits in sweep.by_model.items():
        model = canvas.results.model(name)
        annotator.line(sweep.along, 100 * np.array(benefits), canvas.name(model), canvas.pen(model))
    annotator.write_labels()
    return figure


def _mark_given_costs(canvas: Canvas, axes: Axes, annotator: Annotator, at: float) -> None:
    """Draw a vertical line where the user's own costs fall."""
    axes.axvline(at, color=INK, linewidth=0.9)
    label = canvas.word("your_costs")
    axes.text(at, 1.02, label, transform=axes.get_xaxis_transform(), ha="center", weight=600)
    annotator.add((at, at), axes.get_ylim())
