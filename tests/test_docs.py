"""The manual's examples run, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from bayeslens.cli import main

CHECKOUT = Path(__file__).parent.parent
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
TABLE_COMMAND = re.compile(
    r"^bayeslens ((?:inspect|compare|train|update|predict|query|sample|export) .*)", re.MULTILINE
)


def examples(page):
    """Python blocks, sessions and commands, but none that starts a server or the tests."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if language == "python":
            yield block
        elif language == "pycon":
            yield doctest.DocTestParser().get_doctest(block, {}, page.name, str(page), 0)
        else:
            yield from (shlex.split(line, comments=True) for line in TABLE_COMMAND.findall(block))


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": page.stem}  # not "__main__", under which an example starts a cluster
    for example in examples(page):
        if isinstance(example, str):
            exec(compile(example, page.name, "exec"), names)
        elif isinstance(example, doctest.DocTest):
            example.globs = names
            assert not doctest.DocTestRunner(verbose=False).run(example, clear_globs=False).failed
        else:
            with pytest.raises(SystemExit, match=r"^0$"):
                main(example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if section:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", readme.read_text("utf-8")))
    assert linked == {page.name for page in others}
