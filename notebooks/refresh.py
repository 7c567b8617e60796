"""Run the notebooks again and store their outputs: all of them, or those that are named."""

import os
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from traitlets.config import Config

FOLDER = Path(__file__).parent
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def run(path: Path) -> nbformat.NotebookNode:
    """Return the notebook with fresh outputs, and nothing that depends on the machine's speed."""
    notebook = nbformat.read(path, as_version=4)
    # A backend chosen for scripts would keep plots out of the notebook.
    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    if data := environment.get("BAYESSPORT_DATA"):
        environment["BAYESSPORT_DATA"] = str(Path(data).resolve())
    # The kernel warns at every start unless its connection is encrypted.
    config = Config({"KernelManager": {"transport_encryption": "auto"}})
    client = NotebookClient(notebook, config=config, coalesce_streams=True, record_timing=False)
    client.execute(cwd=FOLDER, env=environment)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not is_progress_bar(output)]
    return notebook


def is_progress_bar(output: nbformat.NotebookNode) -> bool:
    """Whether this is a bar's widget, or the blank text that a finished bar leaves behind."""
    data = output.get("data", {})
    is_blank = not data.get("text/plain", "text").strip()
    return is_blank or "application/vnd.jupyter.widget-view+json" in data


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or NOTEBOOKS):
        print(path.name, flush=True)
        nbformat.write(run(path), path)
