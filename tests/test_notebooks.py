"""The notebooks run, and what they store is complete and fit to publish."""

import re

import nbformat
import pytest
from nbclient.exceptions import CellExecutionError

from notebooks.refresh import FOLDER, NOTEBOOKS, run

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

WARNING = re.compile(r"\w*Warning: .*")
FULL_PATH = re.compile(r"(?<![\w.:/<])/[\w.-]+/[\w./-]+|\b[A-Z]:\\\S+")
DATA_FILE = re.compile(r'"(\w+/[\w-]+\.csv)"')


def read(path):
    return nbformat.read(path, as_version=4)


def cells(notebook, kind):
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def text(notebook, kind):
    return "\n".join(cell.source for cell in cells(notebook, kind))


def data_files(path):
    return set(DATA_FILE.findall(text(read(path), "code")))


def assert_fit_to_publish(notebook):
    code = cells(notebook, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    formats = {name for output in outputs for name in output.get("data", {})}
    assert formats == {"text/plain", "text/html", "image/png"}
    assert "widgets" not in notebook.metadata
    shown = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert WARNING.findall(shown) == []
    assert FULL_PATH.findall(shown) == []


@each_notebook
def test_runs_cleanly(path, request, monkeypatch):
    monkeypatch.delenv("BAYESSPORT_DATA", raising=False)
    if data_files(path):
        monkeypatch.setenv("BAYESSPORT_DATA", str(request.getfixturevalue("real_data")))
    assert_fit_to_publish(run(path))


@each_notebook
def test_stored_outputs_are_fit_to_publish(path):
    assert_fit_to_publish(read(path))
    assert path.stat().st_size < 500_000


@each_notebook
def test_links_lead_to_files_and_data_has_a_download(path):
    prose = text(read(path), "markdown")
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (FOLDER / target).exists()] == []
    assert set(re.findall(r"^\| `(\S+)` \|.*\]\(https:", prose, flags=re.M)) == data_files(path)


def test_index_lists_every_notebook():
    listed = re.findall(r"\]\((\w+\.ipynb)\)", (FOLDER / "README.md").read_text())
    assert listed == [path.name for path in NOTEBOOKS]


def test_a_missing_data_folder_is_explained(monkeypatch):
    monkeypatch.delenv("BAYESSPORT_DATA", raising=False)
    with pytest.raises(CellExecutionError) as stopped:
        run(FOLDER / "05_baseball.ipynb")
    assert stopped.value.evalue.startswith("Set BAYESSPORT_DATA to your data folder")
