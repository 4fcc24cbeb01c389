"""The page: templates filled with the results, the figures and the typeface."""

from markupsafe import Markup

from informe.report.figures import Figures
from informe.report.typeface import font_faces
from informe.results import Results
from informe.wording.formatting import Formatter
from informe.wording.templating import environment


def to_html(results: Results) -> str:
    formatter = Formatter(currency=results.settings.currency)
    engine = environment(formatter, html=True)
    body = engine.get_template("report.html").render(r=results, figures=Figures(results, formatter))
    return engine.get_template("page.html").render(
        r=results, body=Markup(body), fonts=Markup(font_faces(body))
    )
