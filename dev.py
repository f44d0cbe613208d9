"""Run the lab, the tests or the checks from a checkout. It needs only Python, and installs the rest into .venv.

python dev.py lab [ARGUMENTS]     open the laboratory
python dev.py test [ARGUMENTS]    run the tests; arguments go to pytest
python dev.py check               run the linters and type checkers; the page's need npm
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VERSION = "{}.{}".format(*sys.version_info)


def environment() -> Path:
    """.venv, unless another version of Python made it: that one is left alone, and this one gets its own."""
    usual = ROOT / ".venv"
    made_by = usual / "pyvenv.cfg"
    ours = not made_by.exists() or f" = {VERSION}." in made_by.read_text(encoding="utf-8")
    return usual if ours else ROOT / f".venv-{VERSION}"


VENV = environment()
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"


def run(*command: str | Path, cwd: Path = ROOT) -> int:
    with subprocess.Popen(command, cwd=cwd) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:  # the command has it too, and ends in its own way
                pass


def must(*command: str | Path) -> None:
    if status := run(*command):
        sys.exit(status)


def install(*, tools: bool) -> None:
    """Bring the environment up to date with pyproject.toml."""
    import tomllib  # not before the check of Python's version

    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    stamp = VENV / f"installed-{hashlib.sha256(f'{ROOT}{project}{tools}'.encode()).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing into {VENV} ...", file=sys.stderr, flush=True)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    wanted = [".[all]", *tomllib.loads(project)["dependency-groups"]["dev"]] if tools else ["."]
    must(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", *wanted)
    stamp.touch()


def install_browser() -> None:
    if shutil.which("chromium") or shutil.which("chromium-browser"):
        return
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if as_root and shutil.which("apt-get"):  # a bare container, which lacks the libraries of a browser too
        run("apt-get", "update", "-qq")
        if run("apt-get", "install", "-y", "-qq", "chromium") == 0:
            return
    must(PYTHON, "-m", "playwright", "install", "chromium")


def lab(arguments: list[str]) -> None:
    install(tools=False)
    sys.exit(run(PYTHON, "-m", "driftbloom", "lab", *arguments, cwd=Path.cwd()))


def test(arguments: list[str]) -> None:
    install(tools=True)
    install_browser()
    must(PYTHON, "-m", "pytest", *(arguments or ["-q", "-n", "2", "--dist", "worksteal"]))


def check(_: list[str]) -> None:
    install(tools=True)
    must(PROGRAMS / "ruff", "check")
    must(PROGRAMS / "ruff", "format", "--check")
    must(PROGRAMS / "mypy")
    must(PROGRAMS / "lint-imports")
    npm = shutil.which("npm") or sys.exit("The page's checks need npm, which comes with Node.js.")
    must(npm, "install", "--no-package-lock", "--no-audit", "--no-fund")
    must(npm, "run", "check")


if __name__ == "__main__":
    if sys.version_info < (3, 14):  # noqa: UP036
        sys.exit("Driftbloom needs Python 3.14 or later.")
    commands = {"lab": lab, "test": test, "check": check}
    if sys.argv[1:2] not in [[name] for name in commands]:
        sys.exit(__doc__)
    commands[sys.argv[1]](sys.argv[2:])
