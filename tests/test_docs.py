"""The manual matches the product: its code runs, its links lead somewhere, no name is missing."""

import importlib
import re
import runpy
import sys
from pathlib import Path

import pytest

from mmab_env.plots import set_looks

ROOT = Path(__file__).parents[1]
MANUAL = runpy.run_path(str(ROOT / "docs" / "blocks.py"))
PAGES = MANUAL["PAGES"]
REFERENCE = sorted((ROOT / "docs" / "api").glob("*.rst"))
MODULES = ["compiled", "experiments", "plots", "problems", "testing", "theory"]


def each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.name)


def read(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page, kind):
    return [text for _, found, text in MANUAL["blocks"](page) if found == kind]


@each(filter(MANUAL["script"], PAGES))
def test_the_code_runs_and_prints_what_the_page_shows(page, tmp_path, monkeypatch):
    # One core, so that no worker process has to start.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(sys, "path", [*sys.path])
    printed = " ".join(MANUAL["run"](page, tmp_path).split())
    set_looks({})
    for shown in blocks_of(page, "text printed"):
        assert " ".join(shown.split()) in printed


@each(page for page in PAGES if blocks_of(page, "toml"))
def test_study_files_are_quoted_from_the_examples(page):
    """Those are run by the tests of the command."""
    studies = [read(path) for path in (ROOT / "examples" / "studies").glob("*.toml")]
    for shown in blocks_of(page, "toml"):
        assert any(shown in study for study in studies), shown


@each(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        path = page.parent / target if target else page
        # The site can offer a file for download, but not a folder.
        assert path.is_file() or (page.name == "README.md" and path.is_dir()), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(path).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    """The site's sidebar is made from these rows."""
    listed = re.findall(r"^\| \[.*?\]\(docs/(.*?)\)", read(PAGES[0]), re.MULTILINE)
    assert sorted([*listed, "index.md"]) == sorted(page.name for page in PAGES[1:])


def reference_entries():
    """Return the module and the dotted name of each entry, and whether it needs a docstring."""
    entries = []
    for line in "\n".join(map(read, REFERENCE)).splitlines():
        if found := re.fullmatch(r"\.\. (\w+):: ([\w.]+).*", line):
            directive, name = found.groups()
            if directive.endswith("module"):
                module = name
            else:
                entries.append((module, name, directive.startswith("auto")))
        elif line.startswith("   :members:"):
            entries += [(module, f"{name}.{x}", True) for x in re.findall(r" (\w+)", line)]
    return entries


def found_in(module, name):
    found = importlib.import_module(module)
    for part in name.split("."):
        found = getattr(found, part)
    return found


def importable_entries():
    """`make docs` checks the others, whose libraries it replaces with mocks."""
    return [x for x in reference_entries() if not re.search(r"\.(jax|integrations)\.", x[0])]


@pytest.mark.parametrize(
    "module", ["mmab_env", "mmab_agents", "mmab_agents.tools", *(f"mmab_env.{x}" for x in MODULES)]
)
def test_the_reference_has_every_public_name(module):
    entries = importable_entries()
    listed = [found_in(owner, name) for owner, name, _ in entries]
    listed += [importlib.import_module(owner) for owner, _, _ in entries]
    public = {name: found_in(module, name) for name in found_in(module, "__all__")}
    assert [name for name, x in public.items() if not any(x is entry for entry in listed)] == []


def test_every_entry_of_the_reference_has_a_docstring():
    entries = [(module, name) for module, name, generated in importable_entries() if generated]
    assert [entry for entry in entries if not found_in(*entry).__doc__] == []
