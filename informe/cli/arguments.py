"""The grammar of the command line, and the layout of its help."""

import argparse
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any, NoReturn

from informe.errors import InputError
from informe.messages import Message
from informe.options import GROUPS, OPTIONS, Option, Trait, help_texts, keywords_with
from informe.records import Record

_HELP_FLAGS = ("-h", "--help", "--ayuda")
FULL_HELP_FLAG = "--ayuda-completa"
_TEXTS: dict[str, str] = help_texts()["general"]


class Command(Record):
    """A subcommand of `informe`. Its help is under its name in `templates/help.toml`."""

    name: str
    run: Callable[[argparse.Namespace], int]  # returns the exit status
    flags: Mapping[str, str] = field(default_factory=dict)  # its own, by keyword: the flag and any metavar
    takes_outputs: bool = True  # with -o
    takes_settings: bool = False  # the options of a report
    gives_verdict: bool = False  # in its exit status

    @property
    def help(self) -> dict[str, Any]:
        """Its purpose, its operands, its examples and the help of its own flags."""
        return dict(help_texts()["commands"][self.name])


def parse(argv: Sequence[str], commands: Sequence[Command]) -> tuple[Command, argparse.Namespace]:
    """Return the command and its arguments. Asked for the help or the version, print it and exit."""
    if not argv or argv[0] in _HELP_FLAGS:
        print(_general_help(commands))
        raise SystemExit(0)
    if argv[0] == "--version":
        from importlib.metadata import version

        print(f"informe {version('informe')}")
        raise SystemExit(0)
    by_name = {command.name: command for command in commands}
    if argv[0] not in by_name:
        raise InputError("unknown_command", name=argv[0], known=list(by_name))
    command = by_name[argv[0]]
    return command, _Parser(command, has_full_help=FULL_HELP_FLAG in argv).arguments(argv[1:])


def keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the options given as keywords of `evaluate`, refusing two values where only one fits."""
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
            raise InputError("flag_given_twice", keyword=keyword, values=values)
    if "models" in given and "probabilities" in given:
        given["models"] = _models_in_order(arguments.lineup, given["models"])
    return given


def _models_in_order(lineup: Sequence[str], models: Sequence[str]) -> list[str]:
    """Return the models and patterns in the order typed, up to the last one given with --modelo.

    `evaluate` puts `models` before `probabilities`, so a pattern typed earlier has to be among the `models`.
    """
    in_order = list(dict.fromkeys(lineup))
    while in_order[-1] not in models:
        in_order.pop()
    return in_order


def _general_help(commands: Sequence[Command]) -> str:
    """Return the text of `informe --help`."""
    purposes = [f"  {command.name:<11}{command.help['purpose']}" for command in commands]
    paragraphs = [
        f"{_TEXTS['usage']}informe {_TEXTS['command']} {_TEXTS['options']}",
        _TEXTS["purpose"],
        "\n".join([_TEXTS["commands"], *purposes]),
        "\n".join([_TEXTS["examples"], *(_examples(command)[0] for command in commands)]),
        _TEXTS["more"],
    ]
    return "\n\n".join(paragraphs)


def _examples(command: Command) -> list[str]:
    return [f"  informe {command.name} {words}".rstrip() for words in command.help["examples"]]


def _help_of(option: Option) -> str:
    return option.help + (_TEXTS["repeatable"] if option.repeated else "")


class _SpanishHelp(argparse.RawDescriptionHelpFormatter):
    """The usual layout of the help, with the usage line's prefix in Spanish."""

    def add_usage(self, usage: str | None, actions: Iterable[Any], groups: Any, prefix: Any = None) -> None:
        super().add_usage(usage, actions, groups, _TEXTS["usage"] if prefix is None else prefix)


class _AppendModel(argparse.Action):
    """An action that appends a value to its flag's list and to `lineup`, which keeps the order typed."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, value: Any, flag: Any = None) -> None:
        for key in (self.dest, "lineup"):
            setattr(namespace, key, [*(getattr(namespace, key, None) or ()), value])


class _Parser(argparse.ArgumentParser):
    """One command's parser. It replaces the English complaints of argparse with refusals of its own."""

    def __init__(self, command: Command, has_full_help: bool) -> None:
        purpose, operands = command.help["purpose"], command.help["operands"]
        examples = "\n".join([_TEXTS["examples"], *_examples(command)])
        super().__init__(
            prog=f"informe {command.name}",
            usage=" ".join(filter(None, ["%(prog)s", operands, _TEXTS["options"]])),
            description=f"{purpose[0].upper()}{purpose[1:]}.",
            epilog=f"{examples}\n\n{_TEXTS['statuses']}" if command.gives_verdict else examples,
            formatter_class=_SpanishHelp,
            add_help=False,
            allow_abbrev=False,
            exit_on_error=False,
        )
        self._takes_value: dict[str, bool] = {}  # for each flag
        if operands:
            self.add_argument("data", nargs="*", help=argparse.SUPPRESS)
        if command.takes_settings:
            self._add_settings(has_full_help)
        self._add_own_flags(command)

    def arguments(self, words: Sequence[str]) -> argparse.Namespace:
        """Parse the words after the command's name, in which flags and operands may alternate."""
        words, switched_off = _without_emptied_switches(words)
        try:
            arguments, unknown = self.parse_known_intermixed_args(
                _with_negatives_attached(words), argparse.Namespace(**{key: [False] for key in switched_off})
            )
        except argparse.ArgumentError as error:
            self._refuse(error.argument_name or "")
        if unknown:
            known = [name for name in self._takes_value if name.startswith("--")]
            raise InputError(
                "unknown_flag", command=self.prog, flag=unknown[0].partition("=")[0], known=known
            )
        return arguments

    def error(self, message: str) -> NoReturn:
        """Refuse the command line, where argparse would print its complaint and exit."""
        self._refuse("")

    def _refuse(self, argument_name: str) -> NoReturn:
        """Refuse a misused flag. Values are checked later, so it can only lack one or have one too many."""
        flag = argument_name.rpartition("/")[2]  # as in -o/--salida
        if flag not in self._takes_value:
            cause = Message("usage_not_understood")
        else:
            cause = Message(
                "flag_lacks_value" if self._takes_value[flag] else "flag_takes_no_value", flag=flag
            )
        raise InputError("bad_usage", cause=cause, command=self.prog) from None

    def _add_settings(self, has_full_help: bool) -> None:
        """Add every option of a report. The full help shows them by group, and the short one only a few."""
        if has_full_help:
            for name, options in GROUPS.items():
                add = self.add_argument_group(help_texts()["groups"][name]).add_argument
                for option in options:
                    in_file = _TEXTS["in_settings_file"].format(key=option.key, example=option.example)
                    self._add_option(add, option, _help_of(option) + in_file)
        else:
            more = _TEXTS["more_options"].format(command=f"{self.prog} {FULL_HELP_FLAG}")
            add = self.add_argument_group(_TEXTS["common_options"], more).add_argument
            for option in OPTIONS.values():
                is_common = Trait.COMMON in option.traits
                self._add_option(add, option, _help_of(option) if is_common else argparse.SUPPRESS)

    def _add_option(self, add: Callable[..., argparse.Action], option: Option, text: str) -> None:
        """Add an option that gathers all its values, so that `keywords` can refuse two that differ."""
        takes: dict[str, Any] = {"action": "append", "metavar": option.metavar}
        if option.keyword in ("models", "probabilities"):
            takes["action"] = _AppendModel
        if not option.metavar:
            takes = {"action": "append_const", "const": True}
        # argparse recognises SUPPRESS by identity, and reads % in any other help as a placeholder.
        shown = text if text is argparse.SUPPRESS else text.replace("%", "%%")
        self._register(add(option.flag, dest=option.keyword, help=shown, **takes))

    def _add_own_flags(self, command: Command) -> None:
        """Add the flags that are not options of a report: the command's own, -o and the help."""
        title = _TEXTS["own_flags_after_options" if command.takes_settings else "own_flags"]
        add, helps = self.add_argument_group(title).add_argument, command.help["flags"]
        for keyword, usage in command.flags.items():
            flag, _, metavar = usage.partition(" ")
            takes: dict[str, Any] = {"metavar": metavar} if metavar else {"action": "store_true"}
            self._register(add(flag, dest=keyword, help=helps[keyword], **takes))
        if command.takes_outputs:
            text = helps["outputs"]
            self._register(
                add("-o", "--salida", dest="outputs", metavar="FICHERO", action="append", help=text)
            )
        self._register(add(*_HELP_FLAGS, action="help", help=_TEXTS["help"]))
        if command.takes_settings:
            self._register(add(FULL_HELP_FLAG, action="help", help=_TEXTS["full_help"]))

    def _register(self, action: argparse.Action) -> None:
        for flag in action.option_strings:
            self._takes_value[flag] = action.nargs != 0


def _without_emptied_switches(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Take out each inherited switch that has an empty value, and return their keywords apart.

    An audit drops `--etiquetas-exactas ""` as it does `--peso ""`, but argparse gives a switch no value.
    """
    switches = {OPTIONS[key].flag: key for key in keywords_with(Trait.INHERITED) if not OPTIONS[key].metavar}
    kept: list[str] = []
    emptied = []
    for word in words:
        if not word and kept and kept[-1] in switches:
            emptied.append(switches[kept.pop()])
        else:
            kept.append(word)
    return kept, emptied


def _with_negatives_attached(words: Sequence[str]) -> list[str]:
    """Join each negative number to its flag, as in `--umbral=-2,5`, or argparse takes it for a flag."""
    joined: list[str] = []
    for word in words:
        follows_a_flag = joined and re.fullmatch(r"--[\w-]+", joined[-1])
        if follows_a_flag and re.match(r"-[\d.,]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
