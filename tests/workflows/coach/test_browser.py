"""The coach in a real JupyterLab."""

import nbformat
from playwright.sync_api import expect

from tests.support.browser import IN_A_BROWSER, chromium
from tests.support.jupyterlab import LabPage, jupyterlab
from tests.workflows.coach.test_any_notebook import FIT, IMPORTS, LEAKY, LOAD, SCORE, SOUND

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
