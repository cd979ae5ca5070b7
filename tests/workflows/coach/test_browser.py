"""The coach in a real JupyterLab."""

import nbformat
from playwright.sync_api import expect

from tests.support.browser import IN_A_BROWSER, chromium
from tests.support.jupyterlab import LabPage, jupyterlab
from tests.workflows.coach import test_probe
from tests.workflows.coach.test_any_notebook import FIT, IMPORTS, LEAKY, LOAD, SCORE, SOUND
from tests.workflows.coach.test_assignment import SPLIT

pytestmark = IN_A_BROWSER


def test_a_student_makes_a_leak_sees_the_note_fixes_it_and_sees_it_go(tmp_path):
    (folder := tmp_path / "work").mkdir()
    sources = ["%load_ext autograder", f"{IMPORTS.strip()}\n{LOAD}", "", FIT, SCORE, "%autograder status"]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    document = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)), metadata=kernel)
    nbformat.write(document, folder / "work.ipynb")

    with jupyterlab(folder, tmp_path / "home") as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 1400})
        lab, notes = LabPage(page, address.format("work.ipynb")), page.get_by_role("note")
        lab.run(0)
        lab.run(1)
        expect(lab.run(2, LEAKY)).to_contain_text("400 rows, and 100 of them are now test rows")
        lab.run(3)
        expect(lab.run(4)).to_contain_text("Cell [3] fitted StandardScaler on 400 rows")
        expect(notes).to_have_count(1)

        lab.run(2, SOUND)
        expect(notes).to_have_count(0)
        lab.run(3)
        lab.run(4)
        expect(lab.run(5).get_by_role("row").filter(has_text="No leakage")).to_contain_text("Kept")
        expect(notes).to_have_count(1)
        lab.command("docmanager:save")

    assert "StandardScaler on 400 rows" not in (folder / "work.ipynb").read_text()


def test_the_probes_note_arrives_under_a_cell_that_has_ended(released, tmp_path):
    document = nbformat.read(released / "tiny.ipynb", 4)
    document.cells = [cell for cell in document.cells if cell.cell_type == "code" and not cell.metadata]
    document.cells += map(nbformat.v4.new_code_cell, [SPLIT, test_probe.LEAKY, test_probe.TEST])
    nbformat.write(document, released / "work.ipynb")

    with jupyterlab(released, tmp_path / "home") as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 1400})
        lab = LabPage(page, address.format("work.ipynb"))
        notes = [lab.run(place) for place in range(len(document.cells))]
        expect(notes[-1]).to_contain_text("first shows in task 2", timeout=60_000)
        lab.run(len(notes) - 2, test_probe.SOUND)
        expect(page.get_by_role("note")).to_have_count(0)
