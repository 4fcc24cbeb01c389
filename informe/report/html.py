"""The page: templates filled with the results, the figures and the typeface."""

from pathlib import Path

from markupsafe import Markup

from informe.report.figures import Figures
from informe.report.typeface import font_faces
from informe.results import Results
from informe.wording.templating import blaming, environment, formatter_for


def to_html(results: Results, templates: Path | None = None) -> str:
    figures = Figures(results, formatter_for(results.settings))
    engine = environment(results.settings, True, templates)
    with blaming(templates):
        body = engine.get_template("report.html").render(r=results, figures=figures)
        return engine.get_template("page.html").render(
            r=results, body=Markup(body), fonts=Markup(font_faces(body))
        )
