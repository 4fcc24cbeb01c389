"""Outline the first model's weak segments, or how large a one the search could have missed."""

from informe.metrics.bounds import MISCALIBRATION_THAT_MATTERS, SEGMENT_ODDS_THAT_WARN
from informe.metrics.segments import odds_differ
from informe.records import Record
from informe.results import Results
from informe.results.models import ModelResult
from informe.results.segments import SegmentSearch, WeakSegment


class ToldSegment(Record):
    """A weak segment, with what can be said of it."""

    figures: WeakSegment
    is_grave: bool
    # Its own forecast fails the same way. If not, it is the rest of the cases that are badly forecast.
    belies_forecast: bool


class SegmentsSection(Record):
    """The search for weak segments, and those that it confirmed: the grave first, and then the clearest."""

    model: ModelResult
    search: SegmentSearch
    segments: tuple[ToldSegment, ...]


def segments(results: Results) -> SegmentsSection | None:
    """Outline the search, or return None if there was none."""
    model = results.models[0]
    if model.segment_search is None:
        return None
    told = sorted(map(_told, model.weak_segments), key=lambda each: not each.is_grave)
    return SegmentsSection(model, model.segment_search, tuple(told))


def _told(segment: WeakSegment) -> ToldSegment:
    def departs_from(rate: float | None, times: float) -> bool:
        if rate is None or segment.fault == "flat":
            return False
        higher, lower = (segment.rate, rate) if segment.fault == "more" else (rate, segment.rate)
        return odds_differ(higher, lower, times)

    return ToldSegment(
        segment,
        is_grave=segment.fault == "flat" or departs_from(segment.peer_rate, SEGMENT_ODDS_THAT_WARN),
        belies_forecast=departs_from(segment.forecast, 1 + MISCALIBRATION_THAT_MATTERS),
    )
