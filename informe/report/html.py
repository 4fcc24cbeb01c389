"""The page: templates filled with the results, the figures and the typeface."""

from markupsafe import Markup

from informe.report.figures import Figures
from informe.report.typeface import font_faces
from informe.results import Results
from informe.wording.templating import environment, formatter_for


def to_html(results: Results) -> str:
    formatter = formatter_for(results.settings)
    engine = environment(results.settings, html=True)
    body = engine.get_template("report.html").render(r=results, figures=Figures(results, formatter))
    return engine.get_template("page.html").render(
        r=results, body=Markup(body), fonts=Markup(font_faces(body))
    )
