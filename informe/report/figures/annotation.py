"""Names written beside the lines and points that they belong to, clear of everything else."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from informe.arrays import Floats, Ints
from informe.records import Record
from informe.report.figures.request import Pen
from informe.report.figures.style import text_width

_DIRECTIONS = np.array([(1, -1), (1, 0), (0, -1), (-1, 1), (0, 1), (1, 1), (-1, 0), (-1, -1)])
_DISTANCES = np.array([5, 11, 18, 28, 40, 56, 76, 100])  # points
_FIRST_TRIED = 64  # of the candidates for a label
_CLEARANCE = 12  # points: a line farther than this from a label is not beside it
_NEARER = 4  # points: by how much a label must be nearer to its own line than to another beside it
_UNCLEAR = 400  # the penalty from which a label may be misread


class _Spot(Record):
    """A place for a label, in points from the corner of the axes."""

    anchor: Floats  # the point that it names
    touch: Floats  # where a leader line from there meets it
    centre: Floats
    is_clear: bool  # it is inside the axes, and neither it nor its leader is on or beside another's line

    @property
    def has_leader(self) -> bool:
        return bool(np.hypot(*(self.touch - self.anchor)) > _DISTANCES[0] + 1)


@dataclass
class Annotator:
    """A record of what is drawn on some axes, used to put each label in the freest spot.

    The limits of the axes must be final before anything is added.
    """

    axes: Axes
    _obstacles: list[Floats] = field(default_factory=list)
    _names: list[tuple[str, str, int]] = field(default_factory=list)

    def add(self, x: ArrayLike, y: ArrayLike, name: str | None = None, colour: str = "") -> None:
        """Record a line or a point that labels must avoid. If it has a name, it gets a label too."""
        self._obstacles.append(self._trace(x, y))
        if name and len(self._obstacles[-1]):
            self._names.append((name, colour, len(self._obstacles) - 1))

    def line(self, x: ArrayLike, y: ArrayLike, name: str, pen: Pen, width: float = 1.5) -> None:
        """Draw a model's line, and label it."""
        self.axes.plot(x, y, color=pen.colour, linestyle=pen.dashes, linewidth=width, zorder=3)
        self.add(x, y, name, pen.colour)

    def write_labels(self, only_if_clear: bool = False) -> bool:
        """Write every label, those of points first. One that lands far from its mark gets a leader line.

        Return whether all of them are clear. With `only_if_clear`, write none unless they are.
        """
        boxes = np.empty((0, 4))  # the centre and half size of each name placed
        spots: list[tuple[str, str, _Spot]] = []
        for name, colour, own in sorted(self._names, key=lambda item: len(self._obstacles[item[2]]) > 1):
            half = np.array([text_width(name) / 2 + 1.5, 5.5])
            spot = self._best_spot(own, half, boxes)
            boxes = np.vstack((boxes, [*spot.centre, *half]))
            spots.append((name, colour, spot))
            if spot.has_leader:
                self._obstacles.append(np.linspace(spot.anchor, spot.touch, 10))
        are_clear = all(spot.is_clear for _, _, spot in spots)
        for name, colour, spot in spots if are_clear or not only_if_clear else ():
            place: dict[str, Any] = {"transform": self.axes.transAxes, "color": colour, "zorder": 6}
            x, y = spot.centre / self._size
            self.axes.text(x, y, name, ha="center", va="center", weight=600, **place)
            if spot.has_leader:
                leader = np.array([spot.anchor, spot.touch]) / self._size
                self.axes.plot(*leader.T, linewidth=0.5, **place)
        return are_clear

    @property
    def _size(self) -> Floats:
        """The width and height of the axes, in points."""
        return np.asarray(np.array(self.axes.bbox.size) * 72 / self.axes.figure.dpi)

    def _trace(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Sample the visible part of a line every four points, measured from the corner of the axes."""
        to_axes = self.axes.transData - self.axes.transAxes
        path = to_axes.transform(np.column_stack((np.atleast_1d(x), np.atleast_1d(y)))) * self._size
        along = np.append(0, np.cumsum(np.hypot(*np.diff(path, axis=0).T)))
        stops = np.linspace(0, along[-1], min(int(along[-1] / 4) + 1, 2000))
        dots = np.column_stack([np.interp(stops, along, coordinate) for coordinate in path.T])
        return np.asarray(dots[((dots > -1) & (dots < self._size + 1)).all(axis=1)])

    def _best_spot(self, own: int, half: Floats, boxes: Floats) -> _Spot:
        """Choose a label's place among candidates at several distances and directions from its mark.

        Each is penalised for leaving the axes, covering a label or a line, lying beside another label's line
        or pointing at it, and lying far away.
        """
        line = self._obstacles[own]
        anchors = line[np.unique(np.linspace(0.1 * len(line), 0.9 * len(line), 13).astype(int))]
        others = np.vstack([[[-1e3, -1e3]], *(ink for k, ink in enumerate(self._obstacles) if k != own)])
        crowding = np.maximum(0, 9 - np.linalg.norm(anchors[:, None] - others, axis=2).min(axis=1))
        a, d, r = np.indices((len(anchors), len(_DIRECTIONS), len(_DISTANCES))).reshape(3, -1)
        unit = _DIRECTIONS / np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
        touch = anchors[a] + unit[d] * _DISTANCES[r, None]
        centre = touch + _DIRECTIONS[d] * half
        overlaps = _boxes_around(centre, boxes[:, :2], half + boxes[:, 2:])
        leaders = anchors[a] + np.linspace(0.1, 1, 8)[:, None, None] * (touch - anchors[a])
        crossed = _boxes_around(leaders, boxes[:, :2], boxes[:, 2:]).sum(axis=0)
        outside = ((centre < half) | (centre > self._size - half)).any(axis=1)
        known = 5000 * outside + 1000 * overlaps + 40 * crossed

        def best_of(among: Ints) -> tuple[float, _Spot]:
            starts, ends, centres = anchors[a[among]], touch[among], centre[among]
            for_ink, cuts = self._ink_penalties(own, half, starts, ends, centres)
            penalty = known[among] + for_ink
            cost = penalty + _DISTANCES[r[among]] + 4 * crowding[a[among]] + 0.5 * d[among]
            k = np.argmin(cost)
            return cost[k], _Spot(starts[k], ends[k], centres[k], bool(penalty[k] < _UNCLEAR and not cuts[k]))

        # Measuring against the ink is slow, so it is spared to those that have already lost without it.
        least = known + _DISTANCES[r] + 4 * crowding[a] + 0.5 * d
        to_beat, _ = best_of(np.argsort(least)[:_FIRST_TRIED])
        return best_of(np.flatnonzero(least <= to_beat))[1]

    def _ink_penalties(
        self, own: int, half: Floats, anchors: Floats, touches: Floats, centres: Floats
    ) -> tuple[Floats, Floats]:
        """Return each candidate's penalty for the lines under or near it, and whether its leader cuts one."""
        ink = np.vstack(self._obstacles)
        covered = (np.abs(centres[:, :1] - ink[:, 0]) < half[0] + 1) & (
            np.abs(centres[:, 1:] - ink[:, 1]) < half[1] + 1
        )
        rivals = [self._obstacles[k] for _, _, k in self._names if k != own and len(self._obstacles[k]) > 1]
        rival_ink = np.vstack([[[-1e3, -1e3]], *rivals])
        to_own, to_rival = _gaps(centres, half, self._obstacles[own]), _gaps(centres, half, rival_ink)
        misleads = to_rival < np.minimum(to_own + _NEARER, _CLEARANCE)
        misleads |= _gaps(anchors, np.zeros(2), rival_ink) < 2.5  # there the two lines are one
        # A leader that cuts across another line is a last resort.
        cuts = _cuts_across(anchors, touches, rival_ink)
        return _UNCLEAR * misleads + 60 * cuts + 25 * covered.sum(axis=1), cuts


def _boxes_around(points: Floats, centres: Floats, halves: Floats) -> Ints:
    """Count the boxes, given by their centres and half sizes, that hold each point."""
    counts = np.zeros(points.shape[:-1], dtype=np.int64)
    for (x, y), (across, up) in zip(centres, halves, strict=True):
        counts += (np.abs(points[..., 0] - x) < across) & (np.abs(points[..., 1] - y) < up)
    return counts


def _cuts_across(starts: Floats, ends: Floats, dots: Floats) -> Floats:
    """Give 1 for each segment that passes between neighbouring dots of a line, and 0 for the others."""
    start, end, dot = (points @ np.array([1, 1j]) for points in (starts, ends, dots))
    length = np.abs(end - start)[:, None]
    turned = (dot - start[:, None]) * length / (end - start)[:, None]  # so that the segment is the real axis
    is_on_it = (turned.real > 0) & (turned.real < length) & (np.abs(turned.imag) < 2.5)
    return np.asarray(is_on_it.any(axis=1), dtype=float)


def _gaps(centres: Floats, half: Floats, dots: Floats) -> Floats:
    """Return the distance from each box, given by its centre and half size, to the nearest of some dots."""
    across, up = (np.maximum(np.abs(centres[:, k, None] - dots[:, k]) - half[k], 0) for k in (0, 1))
    return np.asarray(np.sqrt((across**2 + up**2).min(axis=1)))
