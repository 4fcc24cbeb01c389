"""Arguments in, exit status out. Each command imports what it needs, so that help is instant."""

import io
import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from informe.arguments import keywords, parse
from informe.errors import InputError, listed

BAD_INPUT = 2
INTERRUPTED = 130
DEFAULT_OUTPUTS = ("informe.html", "informe.pdf")
DEMO_DATA = "cancer_de_mama.csv"
DEMO_OPTIONS = (
    "--real diagnostico --positivo maligno --modelo logistica --modelo bosque --modelo arbol "
    "--coste-fp 1 --coste-fn 20 --muestra prueba"
)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an old console must not fail a finished report
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        return {"generar": generate, "iniciar": start, "demo": demo}[arguments.command](arguments)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrumpido.", file=sys.stderr)
        return INTERRUPTED


def generate(arguments: Namespace) -> int:
    from informe.config import Config, read_config
    from informe.pipeline import evaluate
    from informe.report.outputs import check_outputs
    from informe.report.terminal import summary

    config = read_config(Path(arguments.config)) if arguments.config else Config()
    data, outputs = arguments.data or config.data, arguments.outputs or config.outputs or DEFAULT_OUTPUTS
    paths = [Path(output) for output in outputs if output != "-"]
    check_outputs(paths, [Path(name) for name in data])
    report = evaluate(data, **(config.keywords | keywords(arguments)))
    report.save(*paths)
    if "-" in outputs:
        sys.stdout.buffer.write(report.to_json().encode())
    print(summary(report.results, paths), file=sys.stderr if "-" in outputs else sys.stdout)
    return 0


def start(arguments: Namespace) -> int:
    from informe.starter import write_starter

    target = Path(arguments.outputs[-1] if arguments.outputs else "informe.toml")
    guessed = write_starter(arguments.data, keywords(arguments), target)
    print(f"Se ha escrito {target}.")
    if guessed:
        print(f"Revise {listed(guessed)}: los datos no lo dejan claro y se ha puesto una suposición.")
    print(f"Para generar el informe:\n  informe generar --config {shlex.quote(str(target))}")
    return 0


def demo(arguments: Namespace) -> int:
    from importlib.resources import files

    outputs = [word for output in arguments.outputs or () for word in ("-o", output)]
    line = ["generar", str(files("informe.sample_data") / DEMO_DATA), *DEMO_OPTIONS.split(), *outputs]
    status = generate(parse(line))
    stream = sys.stderr if "-" in outputs else sys.stdout
    print(
        f"\nEsta orden hace lo mismo; úsela de guía para sus datos:\n  informe {shlex.join(line)}",
        file=stream,
    )
    return status
