"""Builds the manual as a site. The source is the whole project, so that the README is one of its pages."""

import io
import os
from contextlib import redirect_stdout
from importlib.metadata import version as installed_version

import satgrn
from satgrn_cli.app import COMMANDS, build

HELP_COLUMNS = "96"
"""What the theme's column of text has room for."""

project = "satgrn"
release = installed_version("satgrn")
extensions = ["myst_nb", "sphinx.ext.autodoc"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "examples/README.md", "encodings/README.md"]
exclude_patterns = [".*", "site"]
default_role = "code"
autodoc_typehints = "description"
myst_heading_anchors = 3
# The tests run the notebook. The site shows its stored output.
nb_execution_mode = "off"
html_theme = "furo"
html_show_copyright = False
html_copy_source = False


def help_text(command):
    os.environ["COLUMNS"] = HELP_COLUMNS
    with redirect_stdout(io.StringIO()) as printed:
        build(command)([command, "--help"], prog_name="satgrn", standalone_mode=False)
    return printed.getvalue()


def fill_in(app, page, source):
    if page == "docs/reference/options":
        for command in (name for names in COMMANDS.values() for name in names):
            source[0] += f"\n## {command}\n\n```text\n{help_text(command)}\n```\n"
    if page == "docs/reference/api":
        for heading, directive, is_function in (("Functions", "function", True), ("Classes", "class", False)):
            source[0] += f"\n## {heading}\n"
            for name in (name for name in satgrn.__all__ if name.islower() == is_function):
                source[0] += f"\n```{{eval-rst}}\n.. auto{directive}:: satgrn.{name}\n```\n"


def setup(app):
    app.connect("source-read", fill_in)
