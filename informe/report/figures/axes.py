"""Axes that look like matplotlib's own, and take less time to draw.

Matplotlib makes five artists for each tick and measures each label twice, which is nearly half the time of a
chart. Here all the ticks of an axis look alike, so one is moved from place to place, and a grid is one line.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick, XAxis, YAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox


class _UniformAxis(Axis):
    """A linear axis at the bottom or on the left, with no minor ticks."""

    # Matplotlib would make one for each axis, in case it is needed.
    minorTicks: ClassVar[list[Tick]] = []  # type: ignore[misc]  # noqa: N815

    def draw(self, renderer: RendererBase) -> None:
        """Draw the grid, the ticks and the axis's label."""
        places, formatter = self.get_majorticklocs(), self.get_major_formatter()
        labels = formatter.format_ticks(list(places))
        if formatter.get_offset():  # the labels would be wrong without it
            super().draw(renderer)
            return
        low, high = sorted(self.get_view_interval())
        slack = 1e-10 * (high - low)
        shown = [each for each in zip(places, labels, strict=True) if low - slack <= each[0] <= high + slack]
        self._draw_grid(renderer, [place for place, _ in shown])
        tick, boxes = self.majorTicks[0], [self.axes.bbox]
        for place, label in shown:
            tick.update_position(place)
            tick.label1.set_text(label)
            if tick.tick1line.get_markersize():
                tick.tick1line.draw(renderer)
            tick.label1.draw(renderer)
            if self.get_label_text():
                boxes.append(tick.label1.get_window_extent(renderer))
        self._draw_label(renderer, Bbox.union(boxes))

    def _draw_grid(self, renderer: RendererBase, places: Sequence[float]) -> None:
        pattern = self.majorTicks[0].gridline
        if pattern.get_visible():
            along, across = np.repeat(places, 3), np.tile([0, 1, np.nan], len(places))
            grid = Line2D(along, across) if isinstance(self, XAxis) else Line2D(across, along)
            grid.update_from(pattern)
            grid.draw(renderer)

    def _draw_label(self, renderer: RendererBase, taken: Bbox) -> None:
        """Write the axis's label just outside the box that the axes and their ticks take."""
        gap = self.labelpad * self.axes.figure.dpi / 72
        if isinstance(self, XAxis):
            self.label.set_y(taken.y0 - gap)
        else:
            self.label.set_x(taken.x0 - gap)
        self.label.draw(renderer)


class _UniformXAxis(_UniformAxis, XAxis):
    pass


class _UniformYAxis(_UniformAxis, YAxis):
    pass


class UniformAxes(Axes):
    """Axes whose ticks all take the style of the first one."""

    def _init_axis(self) -> None:  # what matplotlib's guide to custom projections overrides
        self.xaxis, self.yaxis = _UniformXAxis(self, clear=False), _UniformYAxis(self, clear=False)
        for side, spine in self.spines.items():
            spine.register_axis(self.xaxis if side in ("bottom", "top") else self.yaxis)
