"""Every example in the docs runs, and every link between them leads somewhere."""

import re
import shlex
import shutil
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.launch import output_of, running_lab

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if re.match(r"driftbloom\b", line)]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, with_life):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for block in blocks(page, "toml"):
        if named := re.match(r"# (\S+\.toml)\n", block):
            (tmp_path / named[1]).write_text(block, encoding="utf-8")
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    output_of(sys.executable, "example.py", folder=tmp_path)
    for arguments in commands(page):
        if arguments[:1] in ([], ["lab"]):
            command = [sys.executable, "-m", "driftbloom", "lab", *arguments[1:]]
            with running_lab(command, tmp_path) as address, urlopen(address) as response:
                assert b"Driftbloom" in response.read()
        else:
            output_of(sys.executable, "-m", "driftbloom", *arguments, folder=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
