"""The Python that goes into a site from this installation: the package, and those that bring other systems."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module, metadata
from pathlib import Path

from driftbloom.lab.hosts.browser import Files
from driftbloom.systems import registry
from driftbloom.systems.plugins import GROUP

LIBRARIES = ("numpy", "pydantic", "tomli-w", "tqdm")  # of the package's own requirements, those that a session uses
NOT_FOR_PYTHON = re.compile(r"(^|/)(__pycache__|\.[^/]*)(/|$)|^driftbloom/(cli/|lab/.*\.(js|css|html|svg)$)")
COMPILED = (".so", ".pyd", ".dylib", ".dll")


@dataclass
class Packages:
    names: list[str] = field(default_factory=list)  # as imported
    files: Files = field(default_factory=dict)
    requirements: list[str] = field(default_factory=list)
    presets: list[str] = field(default_factory=list)


def installed(say: Callable[[str], object]) -> Packages:
    bounds = [it for it in _requirements(metadata.distribution("driftbloom")) if _name(it) in LIBRARIES]
    packages, points = Packages(["driftbloom"], _files("driftbloom"), [*LIBRARIES, *bounds]), []
    systems = set(registry.BUILT_IN)
    for point in sorted(metadata.entry_points(group=GROUP), key=lambda point: point.name):
        if point.name in systems or point.name not in registry.SYSTEMS:
            continue
        files = _files(name := point.module.partition(".")[0])
        if any(path.endswith(COMPILED) for path in files):
            say(f"The system '{point.name}' is left out, because {name} is not pure Python.")
            continue
        systems.add(point.name)
        points.append(f"{point.name} = {point.value}\n")
        packages.names.append(name)
        packages.files |= files
        packages.requirements += [it for it in _requirements(point.dist) if _name(it) != "driftbloom"]
    packages.files["driftbloom_systems-1.dist-info/entry_points.txt"] = f"[{GROUP}]\n{''.join(points)}".encode()
    packages.presets = [name for name, preset in registry.presets().items() if preset.system.name in systems]
    return packages


def _files(name: str) -> Files:
    """Of a package or a single module, wherever it is installed or being worked on."""
    module = import_module(name)
    if not hasattr(module, "__path__"):
        return {Path(str(module.__file__)).name: Path(str(module.__file__)).read_bytes()}
    paths = {
        f"{name}/{path.relative_to(folder).as_posix()}": path
        for folder in module.__path__
        for path in sorted(Path(folder).rglob("*"))
    }
    return {
        name: path.read_bytes() for name, path in paths.items() if path.is_file() and not NOT_FOR_PYTHON.search(name)
    }


def _requirements(distribution: metadata.Distribution | None) -> Iterable[str]:
    return [it for it in (distribution and distribution.requires) or () if "extra ==" not in it]


def _name(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")
