import pytest
from nbformat.v4 import new_code_cell, new_notebook

from autograder.model.errors import AutograderError
from autograder.workflows.audit import files


def supplied(code, beside, data=None):
    notebook = new_notebook(cells=[new_code_cell(code)])
    found, notes = files.supply(notebook, beside, files.files_in(data) if data else {})
    return found, notebook.cells[0].source, notes


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("a,b\n1,2\n")


@pytest.mark.parametrize("path", ["cars.csv", "./cars.csv", "data/cars.csv", "Sets/week 1/cars.csv"])
def test_a_given_file_is_put_where_the_code_looks(tmp_path, path):
    write(tmp_path, "given/cars.csv")
    code = f"pd.read_csv('{path}')"
    found, source, notes = supplied(code, tmp_path, tmp_path / "given")
    assert found[path.removeprefix("./")] == found["data/cars.csv"] == tmp_path / "given/cars.csv"
    assert (source, notes) == (code, [])


@pytest.mark.parametrize(
    "path",
    [
        "../input/cars.csv",
        "/content/cars.csv",
        r"C:\\Users\\cars.csv",
        r"data\\cars.csv",
        "https://example.org/cars.csv",
    ],
)
def test_a_path_from_another_machine_is_changed_with_a_note(tmp_path, path):
    write(tmp_path, "given/cars.csv")
    found, source, notes = supplied(f'pd.read_csv("{path}")', tmp_path, tmp_path / "given")
    assert source == 'pd.read_csv("cars.csv")'
    assert found["cars.csv"] == tmp_path / "given/cars.csv"
    assert path in notes[0]


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    write(tmp_path, "given/red/wine.csv", "given/white/wine.csv")
    found, _, _ = supplied("'sets/white/wine.csv', 'wine.csv'", tmp_path, tmp_path / "given")
    assert found["sets/white/wine.csv"] == tmp_path / "given/white/wine.csv"
    assert "wine.csv" not in found


def test_only_named_data_and_modules_come_from_beside_the_notebook(tmp_path):
    write(
        tmp_path,
        "own/a.csv",
        "own/b.csv",
        "own/sets/c.csv",
        "own/helpers.py",
        "own/other.ipynb",
        "own/.x.csv",
    )
    write(tmp_path, "outside.csv")
    (tmp_path / "own/link.csv").symlink_to(tmp_path / "outside.csv")
    code = "import helpers\n'a.csv', 'sets/c.csv', 'other.ipynb', '.x.csv', 'link.csv', '../outside.csv'"
    found, source, _ = supplied(code, tmp_path / "own")
    assert set(found) == {"a.csv", "sets/c.csv", "helpers.py"}
    assert source == code


def test_a_name_joined_to_the_data_folder_is_found(tmp_path):
    write(tmp_path, "data/cars.csv")
    assert "data/cars.csv" in supplied("os.path.join('data', 'cars.csv')", tmp_path)[0]


def test_too_much_data_is_refused(tmp_path, monkeypatch):
    write(tmp_path, "cars.csv")
    monkeypatch.setattr(files, "MAX_DATA_MB", 0)
    with pytest.raises(AutograderError, match="larger than"):
        supplied("'cars.csv'", tmp_path)
