"""Every example in the manual runs, and prints what the manual shows."""

import doctest
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import satgrn

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "encodings" / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]
BLOCK = re.compile(r"^```(python|bash|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    folder = tmp_path
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind != "console":
            done = run([sys.executable, "-c", text] if kind == "python" else ["bash", "-ec", text], folder)
            assert done.returncode == 0, done.stderr
            continue
        for command, shown in COMMAND.findall(text):
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
                continue
            done = run(["bash", "-c", command], folder)
            printed = done.stdout, done.stderr + done.stdout
            matches = (
                doctest.OutputChecker().check_output(shown, each, doctest.ELLIPSIS) for each in printed
            )
            assert any(matches), f"$ {command}\n{printed[1]}"


def test_the_notebook_runs_and_prints_what_it_shows(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    notebook = ROOT / "docs" / "guides" / "cells.ipynb"
    cells = [cell for cell in json.loads(notebook.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]
    done = run([sys.executable, "-c", "\n".join("".join(cell["source"]) for cell in cells)], notebook.parent)
    assert done.returncode == 0, done.stderr
    # Estimates differ a little between machines, so only the notes on reading must match.
    shown = "".join(line for cell in cells for output in cell["outputs"] for line in output.get("text", ()))
    assert done.stdout.splitlines()[:5] == shown.splitlines()[:5]


def test_the_changelog_begins_with_the_packages_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[0] == version


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), (page.name, target)
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                page.name,
                anchor,
            )


def test_the_api_page_names_every_public_function():
    page = (ROOT / "docs" / "reference" / "python.md").read_text("utf-8")
    assert all(getattr(satgrn, name) for name in satgrn.__all__)
    assert [name for name in satgrn.__all__ if name.islower() and name not in page] == []
