"""The command line's grammar and help, in Spanish."""

import argparse
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from informe.errors import InputError
from informe.messages import listed, quoted, suggestion
from informe.options import GROUPS, OPTIONS, Option
from informe.settings.notation import several

_HELP_FLAGS = ("-h", "--help", "--ayuda")
_STATUSES = """\
códigos de salida:
  0  hecho
  2  los datos o la orden tienen un error
  3  no se cumple un criterio, o falla la verificación
  4  un criterio no es concluyente, o algo no se ha podido verificar
"""


@dataclass(frozen=True)
class Flag:
    """An option of one command, which is no setting of the report."""

    name: str
    metavar: str
    help: str


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[[argparse.Namespace], int]  # gives the exit status
    purpose: str
    operands: str = ""  # as the usage line shows them
    examples: tuple[str, ...] = ("",)  # what follows the name; the general help shows the first
    flags: tuple[Flag, ...] = ()
    output_help: str | None = None  # without it, the command takes no -o
    takes_settings: bool = False  # the options of the report
    gives_verdict: bool = False  # in its exit status


def parse(argv: Sequence[str], commands: Sequence[Command]) -> tuple[Command, argparse.Namespace]:
    """The command and its arguments. Help and the version end the program here."""
    if not argv or argv[0] in _HELP_FLAGS:
        print(_general_help(commands))
        raise SystemExit(0)
    if argv[0] == "--version":
        from importlib.metadata import version

        print(f"informe {version('informe')}")
        raise SystemExit(0)
    command = _named(argv[0], commands)
    return command, _Parser(command).arguments(argv[1:])


def keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options given, as `evaluate` takes them."""
    given = {}
    for keyword, option in OPTIONS.items():
        values = getattr(arguments, keyword, None)
        if not values:
            continue
        if option.repeated:
            given[keyword] = values
        elif len(set(values)) == 1:
            given[keyword] = values[0]
        else:
            raise InputError(f"{option.flag} solo admite un valor, y se han dado {listed(values)}.")
    if "models" in given and "probabilities" in given:
        given["models"] = _models_in_order(arguments.lineup, given["models"])
    return given


def over_config(flags: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """A flag beats the file's key, and a model named by a flag goes before those of the file."""
    options = {**config, **flags}
    if "probabilities" in flags and "models" not in flags and "models" in config:
        options["models"] = [*flags["probabilities"], *several(config["models"])]
    return options


def _models_in_order(lineup: Sequence[str], models: Sequence[str]) -> list[str]:
    """`models` go first, so they take in the patterns that were named before any of them."""
    in_order = list(dict.fromkeys(lineup))
    while in_order[-1] not in models:
        in_order.pop()
    return in_order


def _named(name: str, commands: Sequence[Command]) -> Command:
    by_name = {command.name: command for command in commands}
    if name not in by_name:
        raise InputError(
            f"No existe la orden {quoted(name)}.{suggestion(name, by_name)} "
            f"Las órdenes son {listed(by_name)}."
        )
    return by_name[name]


def _general_help(commands: Sequence[Command]) -> str:
    purposes = [f"  {command.name:<11}{command.purpose}" for command in commands]
    examples = [_example(command, command.examples[0]) for command in commands]
    paragraphs = [
        "uso: informe ORDEN [opciones]",
        "Convierte las predicciones de uno o varios clasificadores en un informe.",
        "\n".join(["órdenes:", *purposes]),
        "\n".join(["ejemplos:", *examples]),
        "Cada orden explica sus opciones con «informe ORDEN --help».",
    ]
    return "\n\n".join(paragraphs)


def _epilog(command: Command) -> str:
    examples = [_example(command, words) for words in command.examples]
    paragraphs = ["\n".join(["ejemplos:", *examples])]
    if command.gives_verdict:
        paragraphs.append(_STATUSES)
    return "\n\n".join(paragraphs)


def _example(command: Command, words: str) -> str:
    return f"  informe {command.name} {words}".rstrip()


class _Help(argparse.RawDescriptionHelpFormatter):
    def add_usage(self, usage: str | None, actions: Iterable[Any], groups: Any, prefix: Any = None) -> None:
        super().add_usage(usage, actions, groups, "uso: " if prefix is None else prefix)


class _NameModel(argparse.Action):
    """Gathers a flag's values, and also those of both flags that name a model, in the order typed."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, flag: Any = None) -> None:
        for key in (self.dest, "lineup"):
            setattr(namespace, key, [*(getattr(namespace, key, None) or ()), value])


class _Parser(argparse.ArgumentParser):
    """One command's parser. argparse complains in English, so each complaint is made anew from its flag."""

    def __init__(self, command: Command) -> None:
        operands = f"{command.operands} [opciones]".lstrip()
        super().__init__(
            prog=f"informe {command.name}",
            usage=f"%(prog)s {operands}",
            description=f"{command.purpose[0].upper()}{command.purpose[1:]}.",
            epilog=_epilog(command),
            formatter_class=_Help,
            add_help=False,
            allow_abbrev=False,
            exit_on_error=False,
        )
        self._takes_value: dict[str, bool] = {}  # for each flag
        if command.operands:
            self.add_argument("data", nargs="*", help=argparse.SUPPRESS)
        if command.takes_settings:
            for title, options in GROUPS.items():
                self._add_settings(title, options)
        self._add_own_flags(command)

    def arguments(self, words: Sequence[str]) -> argparse.Namespace:
        try:
            arguments, unknown = self.parse_known_intermixed_args(_with_negatives_attached(words))
        except argparse.ArgumentError as error:
            self._refuse(self._fault_of(error.argument_name))
        if unknown:
            flag = unknown[0].partition("=")[0]
            known = [name for name in self._takes_value if name.startswith("--")]
            raise InputError(f"«{self.prog}» no admite {quoted(flag)}.{suggestion(flag, known)}")
        return arguments

    def error(self, message: str) -> NoReturn:
        self._refuse(self._fault_of(None))

    def _fault_of(self, argument_name: str | None) -> str:
        """Values are checked later, so a flag can only lack its value or have one too many."""
        flag = (argument_name or "").rpartition("/")[2]  # as in -o/--salida
        if flag not in self._takes_value:
            return "No se entiende la orden."
        if self._takes_value[flag]:
            return f"A {flag} le falta su valor."
        return f"{flag} no lleva ningún valor."

    def _refuse(self, fault: str) -> NoReturn:
        raise InputError(f"{fault} Consulte «{self.prog} --help».") from None

    def _add_settings(self, title: str, options: Iterable[Option]) -> None:
        """Each gathers all its values, so that `keywords` can refuse two that disagree."""
        add = self.add_argument_group(title).add_argument
        for option in options:
            text = option.help.replace("%", "%%")
            if option.repeated:
                text += "; se puede repetir"
            takes: dict[str, Any] = {"action": "append", "metavar": option.metavar}
            if option.keyword in ("models", "probabilities"):
                takes["action"] = _NameModel
            if not option.metavar:
                takes = {"action": "append_const", "const": True}
            self._note(add(option.flag, dest=option.keyword, help=text, **takes))

    def _add_own_flags(self, command: Command) -> None:
        add = self.add_argument_group("Ficheros" if command.takes_settings else "Opciones").add_argument
        for flag in command.flags:
            self._note(add(flag.name, metavar=flag.metavar, help=flag.help))
        if text := command.output_help:
            self._note(add("-o", "--salida", dest="outputs", metavar="FICHERO", action="append", help=text))
        self._note(add(*_HELP_FLAGS, action="help", help="muestra esta ayuda"))

    def _note(self, action: argparse.Action) -> None:
        for flag in action.option_strings:
            self._takes_value[flag] = action.nargs != 0


def _with_negatives_attached(words: Sequence[str]) -> list[str]:
    """argparse takes -2,5 for a flag; `--umbral=-2,5` is safe."""
    joined: list[str] = []
    for word in words:
        follows_a_flag = joined and re.fullmatch(r"--[\w-]+", joined[-1])
        if follows_a_flag and re.match(r"-[\d.,]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
