"""The commands, from arguments to exit status. Each imports what it needs, so that the help is quick."""

import sys
import traceback
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from informe.cli.arguments import Command, keywords, parse
from informe.cli.terminal import (
    complain,
    flushing_output,
    keep_pandas_unloaded,
    say,
    set_up_process,
    showing_progress,
    tolerate_any_encoding,
    write_bytes,
)
from informe.errors import InputError
from informe.messages import Message, speaking_to
from informe.urls import is_url

INTERNAL_ERROR = 1
BAD_INPUT = 2
FAILED = 3
INCONCLUSIVE = 4
INTERRUPTED = 130
BROKEN_PIPE = 141
STATUS_OF_VERDICT = {"not_met": FAILED, "inconclusive": INCONCLUSIVE}
STANDARD_OUTPUT = "-"
DEFAULT_OUTPUTS = ("informe.html", "informe.pdf")
PAGE_SUFFIXES = (".html", ".pdf", ".docx")
DEMO_DATA = "cancer_de_mama.csv"
DEMO_OPTIONS = (
    "--real diagnostico --positivo maligno --modelo logistica --modelo bosque --modelo arbol "
    "--coste-fp 1 --coste-fn 20 --muestra prueba --contexto salud"
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. Without `argv`, act as the whole program."""
    tolerate_any_encoding()
    if argv is not None:
        return _run(argv)
    set_up_process()
    try:
        return _run(sys.argv[1:])
    except Exception:
        complain(Message("internal_error", trace=traceback.format_exc()))
        return INTERNAL_ERROR


@speaking_to("terminal")
def _run(argv: Sequence[str]) -> int:
    """Parse and run a command, and turn a refusal or an interruption into a message and a status."""
    try:
        with flushing_output():  # the help
            command, arguments = parse(argv, COMMANDS)
        return command.run(arguments)
    except InputError as error:
        complain(Message("error_line", error=error))
        return BAD_INPUT
    except KeyboardInterrupt:
        complain(Message("run_interrupted"))
        return INTERRUPTED
    except BrokenPipeError:  # as in `informe generar … | head`
        return BROKEN_PIPE


def generate(arguments: Namespace) -> int:
    """Run `informe generar`, drawing the figures on a second core if there are pages to write."""
    from informe.report.figures.plotter import on_a_second_core

    # This is decided before the slow imports, so that the second core can do its own meanwhile.
    has_pages = not arguments.outputs or any(
        name.lower().endswith(PAGE_SUFFIXES) for name in arguments.outputs
    )
    with on_a_second_core() if has_pages else nullcontext():
        if _reads_only_csv(arguments):  # other sources may hold times in nanoseconds, which need pandas
            keep_pandas_unloaded()
        return _generate(arguments)


def _reads_only_csv(arguments: Namespace) -> bool:
    """Tell whether every table that the command will read is a CSV file, read with no engine."""
    names = [*arguments.data, *(arguments.truth_file or ())]
    return not (arguments.config or arguments.engine) and all(name.lower().endswith(".csv") for name in names)


def _generate(arguments: Namespace) -> int:
    """Evaluate the data, write the report's files and print its summary."""
    from informe.cli.summary import summary
    from informe.history import refuse_outputs_in
    from informe.pipeline import evaluation
    from informe.report.outputs import INDEX, FigureFolder, check_outputs, path_with_date
    from informe.results.provenance import today
    from informe.settings.settings_file import Config, read_config

    config = read_config(Path(arguments.config)) if arguments.config else Config()
    data = arguments.data or config.data
    options = config.overridden_by(keywords(arguments))
    outputs = arguments.outputs or config.outputs or DEFAULT_OUTPUTS
    names = [output for output in outputs if output != STANDARD_OUTPUT]
    figures = config.figures if arguments.figures is None else arguments.figures
    if figures in ("", STANDARD_OUTPUT):
        raise InputError("figures_folder_not_named")
    targets, inputs = [path_with_date(name, today()) for name in names], [Path(name) for name in data]
    check_outputs(targets, inputs)
    if figures:
        FigureFolder.checked(path_with_date(figures, today()), inputs, targets)
    if isinstance(history := options.get("history_folder"), str) and history:
        refuse_outputs_in(Path(history), [*targets, Path(figures, INDEX)] if figures else targets)
    with showing_progress(), evaluation(data, options) as report:
        paths = [path_with_date(name, report.results.provenance.date) for name in names]
        folder = path_with_date(figures, report.results.provenance.date) if figures else None
        drawn = len(report.figures) if folder else 0
        text = summary(report.results, paths, options.get("templates"), folder, drawn)
        report.save(*paths, figures=folder)
    if STANDARD_OUTPUT in outputs:
        write_bytes(report.to_json().encode())
    _say_aside(text, outputs)
    return STATUS_OF_VERDICT.get(report.results.verdict or "", 0)


def apply(arguments: Namespace) -> int:
    """Run `informe aplicar`, which writes new rows with the decisions of a report's rule."""
    from informe.cli.application import write_decisions
    from informe.settings.validation import validated

    if len(arguments.data) < 2 or not arguments.outputs:
        raise InputError("apply_needs_operands")
    report, *data = arguments.data
    given = validated({"sheet": arguments.sheet, "decimal": arguments.decimal, "query": arguments.query})
    with showing_progress():
        text = write_decisions(Path(report), data, [Path(name) for name in arguments.outputs], given)
    say(text)
    return 0


def portfolio(arguments: Namespace) -> int:
    """Run `informe cartera`, which puts many reports on one page and exits as the worst chain stands."""
    from informe.portfolio.documents import terminal_summary, write_portfolio
    from informe.report.outputs import path_with_date
    from informe.results.provenance import today

    if not arguments.data or not arguments.outputs:
        raise InputError("portfolio_needs_operands")
    if url := next(filter(is_url, arguments.data), None):  # the page would list it, with any password
        raise InputError("url_is_not_a_report", url=url)
    targets = [path_with_date(name, today()) for name in arguments.outputs]
    with showing_progress():
        overview = write_portfolio([Path(name) for name in arguments.data], targets)
    say(terminal_summary(overview, targets))
    return FAILED if overview.has_failed else STATUS_OF_VERDICT.get(overview.verdict or "", 0)


def verify(arguments: Namespace) -> int:
    """Run `informe verificar`, which checks a report and recomputes it from its data."""
    from informe.settings.validation import Settings
    from informe.signoff import verification
    from informe.wording.templating import plain_macro

    if not arguments.data:
        raise InputError("verify_needs_a_report")
    report, *data = arguments.data
    with showing_progress():
        outcome = verification.verify(report, data or None, arguments.truth_file, arguments.query)
    conclusion = plain_macro(Settings(), "text/verification.j2", "conclusion", outcome)
    if outcome.holds:
        say(conclusion)
    else:
        complain(conclusion)
    if outcome.failed:
        return FAILED
    return INCONCLUSIVE if outcome.unchecked else 0


def sign(arguments: Namespace) -> int:
    """Run `informe firmar`, which writes a digitally signed copy of a PDF."""
    from informe.signoff.signing import write_signed

    if len(arguments.data) != 1 or not arguments.certificate:
        raise InputError("sign_needs_operands")
    target = Path(arguments.outputs[-1]) if arguments.outputs else None
    written = write_signed(Path(arguments.data[0]), Path(arguments.certificate), arguments.signer, target)
    say(Message("file_written", path=str(written)))
    return 0


def start(arguments: Namespace) -> int:
    """Run `informe iniciar`, which writes a settings file for the data."""
    from informe.cli.starter import write_starter

    target = Path(arguments.outputs[-1] if arguments.outputs else "informe.toml")
    with showing_progress():
        guessed = write_starter(arguments.data, keywords(arguments), target)
    say(Message("starter_written", path=str(target), guessed=guessed, config=target.as_posix()))
    return 0


def open_page(arguments: Namespace) -> int:
    """Run `informe abrir`, which serves the local page until it is interrupted."""
    from informe.cli.local_page import serve_page

    serve_page(arguments.data, arguments.port, opens_browser=not arguments.no_browser)
    return 0


def demo(arguments: Namespace) -> int:
    """Run `informe demo`, which reports on a bundled sample and prints the equivalent command."""
    from importlib.resources import files

    outputs = arguments.outputs or []
    line = ["generar", Path(str(files("informe.sample_data") / DEMO_DATA)).as_posix(), *DEMO_OPTIONS.split()]
    for output in outputs:
        line += ["-o", output]
    command, its_arguments = parse(line, COMMANDS)
    status = command.run(its_arguments)
    _say_aside(Message("demo_command", words=line), outputs)
    return status


def _say_aside(text: str | Message, outputs: Sequence[str]) -> None:
    """Print a text on standard output, or on standard error if standard output carries the JSON."""
    if STANDARD_OUTPUT in outputs:
        complain(text)
    else:
        say(text)


COMMANDS = (
    Command(
        "abrir", open_page, flags={"port": "--puerto N", "no_browser": "--sin-navegador"}, takes_outputs=False
    ),
    Command(
        "generar",
        generate,
        flags={"config": "--config FICHERO", "figures": "--figuras CARPETA"},
        takes_settings=True,
        gives_verdict=True,
    ),
    Command("iniciar", start, takes_settings=True),
    Command(
        "aplicar",
        apply,
        flags={"query": "--consulta SQL", "sheet": "--hoja NOMBRE", "decimal": "--decimal SIGNO"},
    ),
    Command("cartera", portfolio, gives_verdict=True),
    Command(
        "verificar",
        verify,
        flags={"query": "--consulta SQL", "truth_file": "--fichero-real FICHERO"},
        takes_outputs=False,
        gives_verdict=True,
    ),
    Command("firmar", sign, flags={"certificate": "--certificado FICHERO", "signer": "--firmante CARGO"}),
    Command("demo", demo),
)
