"""How to make a report again: its settings file and its command, and such a file once it is uploaded."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from informe.errors import InputError
from informe.messages import Message, speaking_to
from informe.options import OPTIONS, Trait
from informe.records import Record
from informe.settings.notation import as_list
from informe.settings.settings_file import OPTION_OF_KEY, config_text, read_keys
from informe.settings.validation import validated
from informe.shell import command_line, flags_of, values_as_typed

SETTINGS_FILE = "informe.toml"
# What cmd or PowerShell would alter or drop, in spite of the quotes, or outside them.
_UNSAFE_ON_WINDOWS = re.compile(r'["“”„$`!]|%.*%|\\(?:\\|$)|^@|^$')


class UploadedSettings(Record):
    """What the page takes from a settings file. Its options name no file, folder or query."""

    options: dict[str, Any]
    files: dict[str, str]  # by keyword, the name of each file that has to be uploaded too
    data: tuple[str, ...]  # the names of the files of data
    left_aside: tuple[str, ...]  # the keys that bear on the report, and that the page cannot honour
    notes: tuple[str, ...]  # say those two things in Spanish


def settings_text(data: Sequence[str | Path], options: Mapping[str, Any]) -> str:
    """Write the informe.toml that makes the same report, if it is saved in one folder with the files."""
    return config_text([_operand(path) for path in data], _with_bare_names(options))


def command(
    data: Sequence[str | Path], options: Mapping[str, Any], on_windows: bool = os.name == "nt"
) -> str:
    """Write the command that makes the same report in the folder of the files.

    If flags cannot say the same on one line of the user's shell, the command names the settings file instead.
    """
    keywords = _with_bare_names(options)
    words = [*map(_operand, data), *flags_of(keywords)]
    is_unsafe = on_windows and any(map(_UNSAFE_ON_WINDOWS.search, words))
    if is_unsafe or not all(map(str.isprintable, words)) or not _flags_say_the_same(keywords):
        words = ["--config", SETTINGS_FILE]
    return command_line("informe", "generar", *words)


def _flags_say_the_same(keywords: Mapping[str, Any]) -> bool:
    """Tell whether the options mean the same once typed. A table, such as a context's, does not."""
    typed = dict(keywords)
    for keyword, value in keywords.items():
        if (option := OPTIONS[keyword]).metavar:
            texts = values_as_typed(option, value)
            if not option.repeated and (
                len(texts) != 1 or option.names_a_path(texts[0]) != option.names_a_path(value)
            ):
                return False
            typed[keyword] = (texts or None) if option.repeated else texts[0]
    try:
        return validated(typed) == validated(keywords)
    except InputError:
        return False


def _with_bare_names(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that were given, with each file's name in place of its path."""
    given = {key: os.fspath(v) if isinstance(v, Path) else v for key, v in options.items() if v is not None}
    return {key: Path(v).name if OPTIONS[key].names_a_path(v) else v for key, v in given.items()}


def _operand(path: str | Path) -> str:
    """Return a file's name, written so that it cannot be taken for a flag."""
    name = Path(path).name
    return f"./{name}" if name.startswith("-") else name


@speaking_to("page")
def read_uploaded_settings(path: Path) -> UploadedSettings:
    """Read a settings file that nobody vouches for. Nothing that it names is opened."""
    keys = read_keys(path)
    options, files, left_aside = {}, {}, []
    for key in filter(OPTION_OF_KEY.__contains__, keys):  # where to write is no concern of the page
        option, value = OPTION_OF_KEY[key], keys[key]
        if (
            Trait.PATH in option.traits
            and not option.traits & Trait.NOT_ON_PAGE
            and not isinstance(value, dict)
        ):
            files[option.keyword] = _bare_name(value)
        elif Trait.NOT_ON_PAGE in option.traits or option.names_a_path(value):
            left_aside.append(key)
        else:
            options[option.keyword] = value
    validated(options | files)  # which opens none of those files
    notes = [Message("settings_need_file", keyword=keyword, name=name) for keyword, name in files.items()]
    notes += [Message("settings_left_aside", keys=left_aside)] if left_aside else []
    data = () if "consulta" in keys else tuple(map(_bare_name, as_list(keys.get("datos", []))))
    return UploadedSettings(options, files, data, tuple(left_aside), tuple(map(str, notes)))


def _bare_name(path: object) -> str:
    """Return the last part of a path that may have been written on any system."""
    return PureWindowsPath(str(path)).name
