"""Arguments in, exit status out. Each command imports what it needs, so that help is instant."""

import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from informe.cli.arguments import Command, Flag, keywords, over_config, parse
from informe.cli.terminal import (
    complain,
    say,
    send,
    showing_progress,
    take_over,
    tolerate_any_encoding,
    writing,
)
from informe.errors import InputError
from informe.messages import listed, speaking_to
from informe.shell import command_line

OWN_FAULT = 1
BAD_INPUT = 2
FAILED = 3
INCONCLUSIVE = 4
INTERRUPTED = 130
NOBODY_LISTENS = 141
STATUS_OF_VERDICT = {"not_met": FAILED, "inconclusive": INCONCLUSIVE}
STANDARD_OUTPUT = "-"
DEFAULT_OUTPUTS = ("informe.html", "informe.pdf")
PAGES = (".html", ".pdf", ".docx")
DEMO_DATA = "cancer_de_mama.csv"
DEMO_OPTIONS = (
    "--real diagnostico --positivo maligno --modelo logistica --modelo bosque --modelo arbol "
    "--coste-fp 1 --coste-fn 20 --muestra prueba --contexto salud"
)


def main(argv: Sequence[str] | None = None) -> int:
    """With no arguments it is the program, and owns the process."""
    tolerate_any_encoding()
    if argv is not None:
        return _status_of(argv)
    take_over()
    try:
        return _status_of(sys.argv[1:])
    except Exception:
        complain(f"{traceback.format_exc()}Error interno de informe. Comuníquelo, con el texto anterior.")
        return OWN_FAULT


@speaking_to("terminal")
def _status_of(argv: Sequence[str]) -> int:
    try:
        with writing():  # the help
            command, arguments = parse(argv, COMMANDS)
        return command.run(arguments)
    except InputError as error:
        complain(f"Error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrumpido.")
        return INTERRUPTED
    except BrokenPipeError:  # as in `informe generar … | head`
        return NOBODY_LISTENS


def generate(arguments: Namespace) -> int:
    from informe.report.figures.plotter import on_a_second_core

    # Decided before the slow imports, which the second core is there to share.
    has_pages = not arguments.outputs or any(name.lower().endswith(PAGES) for name in arguments.outputs)
    with on_a_second_core() if has_pages else nullcontext():
        return _generate(arguments)


def _generate(arguments: Namespace) -> int:
    from informe.cli.summary import summary
    from informe.pipeline import evaluate
    from informe.report.outputs import FigureFolder, check_outputs, dated
    from informe.results.provenance import today
    from informe.settings.settings_file import Config, read_config

    config = read_config(Path(arguments.config)) if arguments.config else Config()
    data = arguments.data or config.data
    options = over_config(keywords(arguments), config.keywords)
    outputs = arguments.outputs or config.outputs or DEFAULT_OUTPUTS
    names = [output for output in outputs if output != STANDARD_OUTPUT]
    figures = config.figures if arguments.figuras is None else arguments.figuras
    if figures in ("", STANDARD_OUTPUT):
        raise InputError("Indique en --figuras el nombre de una carpeta.")
    targets, inputs = [dated(name, today()) for name in names], [Path(name) for name in data]
    check_outputs(targets, inputs)
    if figures:
        FigureFolder.checked(dated(figures, today()), inputs, targets)
    with showing_progress():
        report = evaluate(data, **options)
        paths = [dated(name, report.results.provenance.date) for name in names]
        folder = dated(figures, report.results.provenance.date) if figures else None
        drawn = len(report.figures) if folder else 0
        text = summary(report.results, paths, options.get("templates"), folder, drawn)
        report.save(*paths, figures=folder)
    if STANDARD_OUTPUT in outputs:
        send(report.to_json().encode())
    _say_aside(text, outputs)
    return STATUS_OF_VERDICT.get(report.results.verdict or "", 0)


def apply(arguments: Namespace) -> int:
    from informe.cli.application import write_decisions
    from informe.settings.validation import validated

    if len(arguments.data) < 2 or not arguments.outputs:
        raise InputError(
            "Indique un informe, unos datos y dónde escribir: informe aplicar INFORME DATOS… -o FICHERO"
        )
    report, *data = arguments.data
    given = validated({"sheet": arguments.hoja, "decimal": arguments.decimal})
    with showing_progress():
        text = write_decisions(Path(report), data, [Path(name) for name in arguments.outputs], given)
    say(text)
    return 0


def portfolio(arguments: Namespace) -> int:
    from informe.portfolio.documents import account, write_portfolio
    from informe.report.outputs import dated
    from informe.results.provenance import today

    if not arguments.data or not arguments.outputs:
        raise InputError("Indique los informes y dónde escribir: informe cartera INFORME… -o FICHERO")
    targets = [dated(name, today()) for name in arguments.outputs]
    with showing_progress():
        overview = write_portfolio([Path(name) for name in arguments.data], targets)
    say(account(overview, targets))
    return STATUS_OF_VERDICT.get(overview.verdict or "", 0)


def verify(arguments: Namespace) -> int:
    from informe.settings.validation import Settings
    from informe.signoff import verification
    from informe.wording.templating import plain_macro

    if not arguments.data:
        raise InputError("Falta el informe: informe verificar INFORME DATOS…")
    report, *data = arguments.data
    with showing_progress():
        found = verification.verify(report, data or None, arguments.fichero_real)
    conclusion = plain_macro(Settings(), "text/verification.j2", "conclusion", found)
    if found.holds:
        say(conclusion)
    else:
        complain(conclusion)
    if found.failed:
        return FAILED
    return INCONCLUSIVE if found.unchecked else 0


def sign(arguments: Namespace) -> int:
    from informe.signoff.signing import write_signed

    if len(arguments.data) != 1 or not arguments.certificado:
        raise InputError(
            "Indique un informe y un certificado: informe firmar INFORME.pdf --certificado FICHERO"
        )
    target = Path(arguments.outputs[-1]) if arguments.outputs else None
    written = write_signed(Path(arguments.data[0]), Path(arguments.certificado), arguments.firmante, target)
    say(f"Se ha escrito {written}.")
    return 0


def start(arguments: Namespace) -> int:
    from informe.cli.starter import write_starter

    target = Path(arguments.outputs[-1] if arguments.outputs else "informe.toml")
    with showing_progress():
        guessed = write_starter(arguments.data, keywords(arguments), target)
    say(f"Se ha escrito {target}.")
    if guessed:
        say(f"Revise {listed(guessed)}: los datos no lo dejan claro y se ha puesto una suposición.")
    say(f"Para generar el informe:\n  informe generar --config {command_line(target.as_posix())}")
    return 0


def demo(arguments: Namespace) -> int:
    from importlib.resources import files

    outputs = arguments.outputs or []
    line = ["generar", Path(str(files("informe.sample_data") / DEMO_DATA)).as_posix(), *DEMO_OPTIONS.split()]
    for output in outputs:
        line += ["-o", output]
    command, its_arguments = parse(line, COMMANDS)
    status = command.run(its_arguments)
    _say_aside(
        f"\nEsta orden hace lo mismo; úsela de guía para sus datos:\n  informe {command_line(*line)}", outputs
    )
    return status


def _say_aside(text: str, outputs: Sequence[str]) -> None:
    """When standard output carries the JSON, it carries nothing else."""
    if STANDARD_OUTPUT in outputs:
        complain(text)
    else:
        say(text)


_REPORT_OUTPUTS = (
    "fichero .html, .pdf, .docx, .json o .xlsx, o «-» para imprimir el JSON; se puede repetir. "
    "{fecha} en el nombre es la fecha del informe. Si no se indica: informe.html e informe.pdf"
)
COMMANDS = (
    Command(
        "generar",
        generate,
        purpose="escribe el informe de un fichero de predicciones",
        operands="DATOS…",
        examples=(
            "predicciones.csv --real fraude --modelo bosque --coste-fp 5 --coste-fn 120",
            "matriz.csv --modelo prediccion --recuento casos -o informe.xlsx",
            "pagos.xlsx --contexto fraude --grupo region --solo-resumen -o resumen.pdf",
            'mayo.csv --modelo bosque --criterio "auc>=0,75" --informe-anterior abril.pdf',
        ),
        flags=(
            Flag("--config", "FICHERO", "fichero de ajustes, como el de «informe iniciar»"),
            Flag(
                "--figuras",
                "CARPETA",
                "escribe además cada figura del informe, con su leyenda, en SVG y en PNG de 300 ppp; "
                "sustituye a las que hubiera de un informe anterior. Admite {fecha}",
            ),
        ),
        output_help=_REPORT_OUTPUTS,
        takes_settings=True,
        gives_verdict=True,
    ),
    Command(
        "iniciar",
        start,
        purpose="escribe un informe.toml con los ajustes para un fichero de predicciones",
        operands="DATOS…",
        examples=("predicciones.csv",),
        output_help="fichero que se escribe, en vez de informe.toml",
        takes_settings=True,
    ),
    Command(
        "aplicar",
        apply,
        purpose="escribe unas filas nuevas con lo que decide para cada una la regla de un informe",
        operands="INFORME DATOS… -o FICHERO",
        examples=("informe.pdf nuevos.csv -o decisiones.xlsx",),
        flags=(
            Flag("--hoja", "NOMBRE", "hoja del libro, si no es la que leyó el informe"),
            Flag("--decimal", "SIGNO", "signo decimal de los datos, si no es el del informe: coma o punto"),
        ),
        output_help="fichero .csv, .xlsx o .parquet; se puede repetir",
    ),
    Command(
        "cartera",
        portfolio,
        purpose="reúne muchos informes en una página: el último de cada serie, de peor a mejor",
        operands="INFORME… -o FICHERO",
        examples=("informes/*.json -o cartera.html",),
        output_help="fichero .html, .pdf o .xlsx; se puede repetir. {fecha} en el nombre es la fecha de hoy",
        gives_verdict=True,
    ),
    Command(
        "verificar",
        verify,
        purpose="calcula de nuevo un informe a partir de sus datos y dice si coincide",
        operands="INFORME DATOS…",
        examples=("informe.pdf predicciones.csv",),
        flags=(
            Flag("--fichero-real", "FICHERO", "el fichero con la clase observada, si el informe usó uno"),
        ),
        gives_verdict=True,
    ),
    Command(
        "firmar",
        sign,
        purpose="escribe una copia del PDF con una firma digital",
        operands="INFORME.pdf",
        examples=("informe.pdf --certificado firma.p12",),
        flags=(
            Flag(
                "--certificado",
                "FICHERO",
                "certificado PKCS#12 (.p12 o .pfx); su contraseña se pregunta, o se lee de la variable "
                "INFORME_CLAVE",
            ),
            Flag(
                "--firmante", "CARGO", "campo en el que se firma; si no se indica, el primero que esté libre"
            ),
        ),
        output_help="fichero que se escribe; si no se indica, el mismo nombre con «-firmado»",
    ),
    Command("demo", demo, purpose="escribe el informe de un ejemplo incluido", output_help=_REPORT_OUTPUTS),
)
