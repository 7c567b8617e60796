"""The examples in the README, the manual and the model cards run, and their links work."""

import re
import runpy
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/README.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), flags=re.M | re.S)


def commands(page):
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return re.findall(r"^bayessport (.*)", script, flags=re.M)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=name)
def test_examples_run(page, tmp_path, monkeypatch, request, cli):
    examples = blocks(page, "python")
    if any("data/" in example for example in examples + commands(page)):
        (tmp_path / "data").symlink_to(request.getfixturevalue("real_data"))
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for number, example in enumerate(examples, start=1):
        exec(compile(example, f"{name(page)}, example {number}", "exec"), namespace)
    plt.close("all")
    for command in commands(page):
        finished = cli(*shlex.split(command.partition(" > ")[0], comments=True))
        assert finished.status == 0, f"{command}\n{finished.err}"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_bradley_terry_recipe_agrees_with_itself():
    import bayessport as bs

    compare = runpy.run_path(ROOT / "models/bradley_terry/recipe.py")["compare"]
    chances = compare(bs.examples.al_east_1987(), "win").iloc[-1]
    assert len(chances) == 4
    assert chances.max() - chances.min() < 0.01
