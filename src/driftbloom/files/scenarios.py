"""Scenario files: TOML with `system`, `[world]` and `[rules]`."""

import re
import reprlib
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from driftbloom.disk.output import FilePath, expanded
from driftbloom.disk.reading import MB, check_version, opened, text_of
from driftbloom.errors import BadInput
from driftbloom.runs import start
from driftbloom.runs.scenario import Scenario

VERSION = 2  # written only with a pattern
MAX_BYTES = start.MAX_BYTES + MB
# The version is in a comment, so that the file's keys stay exactly what `World.from_scenario` takes.
HEADING = "# Driftbloom scenario, format "
OPENING = "# Edit as you like, and keep the last line, which shows that the file is whole."
CLOSING = "# End of the scenario"
# A key of over 100 dotted parts: tomllib takes time and memory by the square of their number.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}""")


def scenario_toml(scenario: Scenario) -> str:
    """Every setting is spelled out, so that the file does not depend on defaults."""
    settings = tomli_w.dumps(scenario.as_mapping(), multiline_strings=True)
    return f"{HEADING}{VERSION if scenario.pattern else 1}\n{OPENING}\n{settings}\n{CLOSING}\n"


def read_scenario(path: FilePath) -> Scenario:
    with opened(path) as file:
        return parse_scenario(file.read(MAX_BYTES + 1), expanded(path).parent)


def parse_scenario(data: bytes, folder: Path | None = None) -> Scenario:
    """`folder` is where the file lies. Without one, the name of a pattern's file is refused."""
    text = text_of(data, "scenario file", MAX_BYTES)
    if stated := re.search(rf"^{HEADING}([0-9]{{1,9}})", text, re.MULTILINE):
        check_version("scenario", int(stated[1]), VERSION)
    if not (mapping := parse_toml(text)):
        raise BadInput("This file holds no settings. A scenario has `system`, [world] or [rules].")
    if stated and _is_cut_short(text[stated.end() :], mapping):
        raise BadInput(
            "This exported scenario is cut short: its last settings are missing. "
            f"If you took them out yourself, add the line '{CLOSING}'."
        )
    if folder and "world" in mapping:
        mapping["world"] = start.located(mapping["world"], folder)
    return Scenario.from_mapping(mapping)


def _is_cut_short(text: str, mapping: dict[str, Any]) -> bool:
    """Whether it is the start of an exported file and no more. An edit by hand leaves a comment, a gap or a new key."""
    outside_strings = "".join(text.split('"""')[::2])  # a pattern has comments of its own
    if "#" in outside_strings.replace(OPENING, "") or "system" not in mapping:
        return False
    given, whole = _keys(mapping), _keys(Scenario.from_mapping({"system": mapping["system"]}).as_mapping())
    if given == whole:  # the last value may have lost digits; without the opening, no closing line was written
        return OPENING in text and not text.endswith("\n")
    return given == whole[: len(given)]


def _keys(mapping: dict[str, Any]) -> list[str]:
    keys = (key for name, value in mapping.items() for key in (name, *(value if isinstance(value, dict) else ())))
    return [key for key in keys if key != "pattern"]


def parse_toml(text: str) -> dict[str, Any]:
    nested = BadInput("This file's values are nested too deeply.")
    if _DEEP_KEY.search(text):
        raise nested
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise nested from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = ": " + reprlib.repr(text.split("\n")[int(place[1]) - 1].strip()) if place else ""
        raise BadInput(f"This is not valid TOML. {error}{line}.") from None
