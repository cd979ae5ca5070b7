"""Paths from the student's own machine."""

import pytest

from tests.execute.notebooks import assignment, events, job, printed

DRIVE = "/content/drive/MyDrive/ML/Homes.csv"
ROWS = "a,b\n1,2\n3,4\n"
SETUP = f"""import io, os, pathlib, pickle, shutil
import numpy as np, pandas as pd
path = {DRIVE!r}"""


@pytest.fixture
def run(executor, tmp_path):
    def run(*cells, names=("homes.csv",)):
        files = {}
        for position, name in enumerate(names):
            files[f"data/{name}"] = tmp_path / str(position)
            files[f"data/{name}"].write_text(ROWS * (position + 1))
        lab = assignment().model_copy(update={"data": list(names)})
        evidence = executor.run(job(SETUP, *cells, assignment=lab, files=files))
        assert not events(evidence, "gap")
        return evidence

    return run


def errors(evidence):
    return [f"{cell.error.name}: {cell.error.message}" for cell in evidence.log.cells if cell.error]


@pytest.mark.parametrize(
    "path",
    [DRIVE, "data\\homes.csv", "Data/Homes.csv", "homes.csv", "C:\\Users\\one\\HOMES.CSV", "~/homes.csv"],
)
def test_any_path_with_the_files_name_reads_it_and_is_noted(run, path):
    evidence = run(f"pd.read_csv({path!r}).b.sum() == 6 or 1 / 0")
    assert errors(evidence) == []
    assert evidence.log.notes == [
        f"Cell 2: `data/homes.csv` was read in place of `{path}`, which is not here, at no cost."
    ]


@pytest.mark.parametrize(
    "reading",
    [
        "len(open(path).readlines()) - 1",
        "len(pathlib.Path(path).read_text().split()) - 1",
        "len(os.read(os.open(path, os.O_RDONLY), 99).split()) - 1",
        "len(np.loadtxt(path, delimiter=',', skiprows=1))",
        "len(np.genfromtxt(fname=pathlib.Path(path), delimiter=',', names=True))",
        "len(next(map(pd.read_csv, [path])))",
        "len(pd.read_csv(shutil.copy(path, 'homes.csv')))",
        "import polars as pl\nlen(pl.read_csv(os.path.join('/content', 'homes.csv')))",
        "from polars import scan_csv as lazy\nlen(lazy(source=[pathlib.Path(path)]).collect())",
        "import polars as pl\nlen(pl.sql(f\"SELECT * FROM read_csv('{path}')\").collect())",
        "import xgboost\nxgboost.DMatrix(path + '?format=csv').num_row() - 1",
        "assert os.path.exists(path) and os.path.isfile(path)\nlen(pd.read_csv(path))",
        "assert pathlib.Path(path).is_file() and pathlib.Path(path).stat().st_size\nlen(pd.read_csv(path))",
        "os.chdir('/content/drive/MyDrive/ML')\nlen(pd.read_csv('homes.csv'))",
        "%cd drive/MyDrive/ML\nlen(pd.read_csv('./homes.csv'))",
        "assert 'homes.csv' in os.listdir('/content/drive/MyDrive')\nlen(pd.read_csv(path))",
        "if not os.path.exists(path):\n    pd.read_csv(URL).to_csv(path)\nlen(pd.read_csv(path))",
    ],
)
def test_whichever_way_it_is_read(run, reading):
    evidence = run(reading)
    assert (errors(evidence), printed(evidence).split()[-1]) == ([], "2")
    assert any("was read in place of" in note for note in evidence.log.notes)


def test_a_path_that_the_sandbox_closes_counts_as_missing(run, tmp_path):
    (closed := tmp_path / "homes.csv").write_text("secret")
    assert printed(run(f"print(open({str(closed)!r}).read())")) == ROWS.strip()


@pytest.mark.parametrize(
    "writing",
    [
        "open(path, 'w').write('x')",
        "open(path, 'r+').write('x')",
        "pathlib.Path(path).write_text('x')",
        "pd.DataFrame([0]).to_csv(path)",
        "import gzip\ngzip.open(path, 'wb').close()",
        "import polars\npolars.DataFrame([0]).write_csv(path)",
    ],
)
def test_a_write_is_never_redirected(run, writing):
    evidence = run(writing, "print(open('data/homes.csv').read())")
    assert (len(errors(evidence)), printed(evidence), evidence.log.notes) == (1, ROWS.strip(), [])


@pytest.mark.parametrize(
    "making",
    [
        "own.to_csv('homes.csv')",
        "if not os.path.exists('homes.csv'):\n    own.to_csv('homes.csv')",
        "p = pathlib.Path('homes.csv')\ntry:\n    pd.read_csv(p)\nexcept OSError:\n    own.to_csv(p)",
        "if os.path.exists('homes.csv'):\n    os.remove('homes.csv')\nown.to_csv('homes.csv')",
        "shutil.copy('data/homes.csv', 'homes.csv')\nopen('homes.csv', 'a').write('5,6\\n' * 3)",
    ],
)
def test_the_students_own_file_of_that_name_is_left_alone(run, making):
    evidence = run(
        "own = pd.DataFrame(range(5))", making, "len(pd.read_csv('homes.csv')), len(pd.read_csv(path))"
    )
    assert (errors(evidence), printed(evidence)) == ([], "(5, 2)")


def test_another_name_or_an_ambiguous_one_is_still_missing(run):
    reads = [f"print(len(open({path!r}).readlines()))" for path in ("C:\\Test\\x.csv", "x.csv", "my_x.csv")]
    evidence = run(*reads, names=["train/x.csv", "test/x.csv"])
    assert printed(evidence, 1) == "6"
    assert [error.partition(":")[0] for error in errors(evidence)] == ["FileNotFoundError"] * 2


def test_the_replaced_functions_behave_as_pythons_own(run):
    evidence = run(
        "assert all(pickle.loads(pickle.dumps(f)) is f for f in (io.open, os.open, os.path.exists))",
        "class Files:\n    opener = io.open\nFiles().opener('data/homes.csv').read(1)",
        "assert os.open in os.supports_dir_fd and os.listdir() == ['data']",
        "def load_or_make(name):\n    return name\nassert load_or_make(path) == path",
    )
    assert errors(evidence) == []
