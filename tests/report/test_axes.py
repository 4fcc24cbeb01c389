"""The quicker axes draw the very pixels that matplotlib's own would."""

import io

import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from informe.report.figures.axes import UniformAxes
from informe.report.figures.style import house_style


def with_a_grid(axes):
    axes.set(xlim=(-0.02, 1.02), ylim=(0, 0.3), xlabel="Umbral", ylabel="Coste")
    axes.grid(True)


def with_named_rows(axes):
    axes.set(xticks=[], xlabel="Tramos", ylabel="Grupo")
    axes.set_yticks([0, 1, 2], ["uno", "dos\nlíneas", "fuera"], color="red")
    axes.set_ylim(1.5, -0.5)
    axes.yaxis.set_tick_params(length=2.5, pad=12)


def with_an_offset(axes):
    axes.set(xlim=(1e6, 1e6 + 1))


def pixels(kind, set_up):
    content = io.BytesIO()
    with house_style():
        figure = Figure((3, 2))
        set_up(figure.add_axes((0.3, 0.3, 0.6, 0.6), axes_class=kind))
        figure.savefig(content, format="raw")
    return content.getvalue()


@pytest.mark.parametrize("set_up", [with_a_grid, with_named_rows, with_an_offset])
def test_the_pixels_are_those_of_plain_axes(set_up):
    assert pixels(UniformAxes, set_up) == pixels(Axes, set_up)
