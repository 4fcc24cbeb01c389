"""The few lines that the command prints when it is done."""

from collections.abc import Sequence
from pathlib import Path

from informe.reading.roles.features import may_be_a_feature
from informe.report.outline import outline
from informe.results import Results
from informe.wording.templating import plain_macro


def summary(
    results: Results,
    written: Sequence[Path],
    templates: str | None,
    folder: Path | None = None,
    figures: int = 0,
) -> str:
    """Word a report's conclusions and the files written, with the `folder` of the figures if there is one."""
    settings = results.settings.model_copy(update={"templates": templates})
    plan, files = outline(results), [str(path) for path in written]
    could_add_inputs = not (settings.features or settings.engine)
    suggests_inputs = could_add_inputs and any(map(may_be_a_feature, results.data.unused_columns))
    text = plain_macro(
        settings, "text/terminal.j2", "summary", results, plan, files, suggests_inputs, names=plan.names
    )
    if folder is None:
        return text
    return f"{text}\n{plain_macro(settings, 'text/figures.j2', 'written', str(folder), figures)}"
