"""Sphinx's settings for `make docs`.

The pages are plain Markdown, so that they read well in the repository too. What only the site
needs is added here: the sidebar, and the help of the `mmab` command.
"""

import re
from importlib import metadata
from pathlib import Path

from docutils import nodes
from sphinx.ext.autodoc._dynamic._mock import _MockObject
from sphinx.util.docutils import SphinxDirective
from sphinx.util.inspect import signature, stringify_signature
from typer.testing import CliRunner

from mmab_env.cli import app as command

DOCS = Path(__file__).parent

project = "mmab-env"
release = metadata.version(project)
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.viewcode"]

html_theme = "furo"
html_title = project
html_show_copyright = html_copy_source = False
html_static_path = html_css_files = ["site.css"]
# The headings get the anchors that they have in the repository.
myst_heading_anchors = 4
# Dashes only, as between an argument and its description.
smartquotes_action = "D"

default_role = "literal"
add_module_names = False
toc_object_entries_show_parents = "hide"
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False
autodoc_typehints = "none"
autodoc_preserve_defaults = True
autodoc_mock_imports = [
    *("agilerl", "benchmarl", "stable_baselines3", "tensordict", "tianshou", "torch", "torchrl"),
    *("flax", "jax", "jaxmarl"),
]
# Annotations such as `jax.Array | None` are evaluated on import, and the mocks lack that operator.
_MockObject.__or__ = _MockObject.__ror__ = lambda self, other: self
# Importing the JAX form also registers a primitive in one of JAX's tables.
_MockObject.__setitem__ = lambda self, key, value: None
napoleon_custom_sections = [("Attributes", "params_style")]


def toctree(pages, *options):
    return "\n".join(["", "```{toctree}", ":hidden:", *options, "", *pages, "```"])


def add_sidebar(app, page, source):
    """List the README's tables of pages under the home page, and `api/` under the reference."""
    if page == "index":
        readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
        for caption, table in re.findall(r"^\| (.*?) \|.*\n\|-.*\n((?:\|.*\n)+)", readme, re.M):
            if pages := re.findall(r"^\| \[.*?\]\(docs/(.*?)\.md\)", table, re.M):
                source[0] += toctree(pages, f":caption: {caption}")
    elif page == "reference":
        source[0] += toctree(dict.fromkeys(re.findall(r"\]\((api/.*?)\.rst\)", source[0])))


def unmock_signature(app, kind, name, thing, *_):
    """Show an adapter's own arguments, and not those of the mock that it inherits from."""
    if kind == "class" and issubclass(thing, _MockObject):
        own = signature(thing.__init__, bound_method=True)
        return stringify_signature(own, show_annotation=False), ""
    return None


class CommandHelp(SphinxDirective):
    """A section for each subcommand of `mmab`, with what its `--help` prints."""

    def run(self):
        sections = []
        for entry in command.registered_commands:
            name = entry.name or entry.callback.__name__
            asked = CliRunner().invoke(command, [name, "--help"], prog_name="mmab")
            if asked.exit_code:
                raise self.error(f"mmab {name} --help failed: {asked.exception!r}")
            text = nodes.literal_block(text=asked.output, language="text")
            title = nodes.title(text=f"mmab {name}")
            sections.append(nodes.section("", title, text, ids=[f"mmab-{name}"]))
        return sections


def setup(app):
    app.connect("source-read", add_sidebar)
    app.connect("autodoc-process-signature", unmock_signature)
    app.add_directive("command-help", CommandHelp)
