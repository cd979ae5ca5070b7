"""Lines that work on a student's own machine, or in Colab."""

import pytest

from autograder.kernel.output_budget import CUT
from tests.execute.notebooks import events, job, printed, statuses

HARMLESS = {
    "!pip install -q plotly": "install line",
    "%pip install plotly": "install line",
    "%conda install -y plotly": "install line",
    "import sys\n!{sys.executable} -m pip install plotly": "install line",
    "%%capture\nif True:\n    !apt-get -qq install graphviz": "install line",
    "from google.colab import drive, files\ndrive.mount('/content/drive')\nfiles.upload()": "Colab",
    "import google.colab\ngoogle.colab.drive.mount('/content/drive')": "Colab",
    "import subprocess\nsubprocess.check_call(['python', '-m', 'pip', 'install', 'plotly'])": "install line",
    "breakpoint()": "",
    "%load_ext nb_black": "extension",
    "%tensorflow_version 2.x": "magic",
    "exit()": "exit()",
    "import os\nos.chdir('..')": "left the notebook's folder",
    "%cd /": "left the notebook's folder",
    "try:\n    import google.colab\nexcept ImportError:\n    pass\nelse:\n    raise SystemExit": "",
    "import otter\ngrader = otter.Notebook('a.ipynb')\ngrader.check('1')\ngrader.export(pdf=False)": "",
    "%%time\ny = 1": "",
    "def f(n):\n    %time m = n + 1\nf(1)": "",
    "get_ipython().run_cell_magic('bash', '', 'echo hello')": "",
    "%load_ext autoreload\n%autoreload 2": "",
    "%matplotlib widget\n%config InlineBackend.figure_format = 'retina'": "",
    "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\nplt.figure()": "",
    "!wget -q nothing\nnames = !ls\nassert names == ['data']": "",
    "import warnings\nwarnings.warn('careful')": "",
    "list = len = print = open = dict = type = 3": "",
    "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nsys.stdout.close()": "",
    "import asyncio\nawait asyncio.sleep(0)": "",
    "len?": "",
    "import shutil, pathlib\nshutil.copytree('data', 'copy')\npathlib.Path('copy/t.csv').touch()": "",
    "open('mine.py', 'w').write('a = 1')\nimport mine": "",
    "import tempfile, getpass\ntempfile.TemporaryFile()\ngetpass.getuser()": "",
    "import multiprocessing\nwith multiprocessing.Pool(2) as p:\n    assert p.map(abs, [-1]) == [1]": "",
    "from sklearn.ensemble import RandomForestRegressor as F\nF(2, n_jobs=-1).fit([[1], [2]], [1, 2])": "",
}


@pytest.mark.parametrize(("source", "note"), HARMLESS.items())
def test_it_costs_nothing(executor, tmp_path, source, note):
    (data := tmp_path / "t.csv").write_text("rows")
    after = "import pathlib\npathlib.Path('data/t.csv').read_text()"
    evidence = executor.run(job(f"{source}\nx = 1", after, names=["x"], files={"data/t.csv": data}))
    assert [cell.error for cell in evidence.log.cells] == [None, None]
    assert printed(evidence) == "'rows'"
    assert events(evidence, "snapshot")[-1].values == {"x": 1}
    assert [note in text for text in evidence.log.notes] == ([True] if note else [])
    assert not events(evidence, "gap")


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("input('How many? ')", "keyboard"),
        ("import sys\nsys.exit()", "exit()"),
        ("import not_a_package", "package not_a_package is not installed"),
        ("%%time\nimport not_a_package", "package not_a_package"),
        ("%%capture\nimport not_a_package", "package not_a_package"),
        ("import pandas\npandas.read_csv('/Users/one/t.csv')", "/Users/one/t.csv is an absolute path"),
        ("import numpy\nnumpy.loadtxt('/content/drive/t.csv')", "/content/drive/t.csv is an absolute path"),
        (r"open(r'C:\Users\one\t.csv')", r"C:\Users\one\t.csv is an absolute path"),
        (r"open('C:\Users\one\t.csv')", "absolute Windows path"),
        ("open('t.csv')", "folder data/"),
        ("raise ValueError('Library not loaded: @rpath/libomp.dylib')", "brew install libomp"),
        ("sum = 3\nsum([1])", "hides Python's own sum()"),
    ],
)
def test_an_error_names_its_cause_and_later_cells_run(executor, source, hint):
    evidence = executor.run(job(source, "1"))
    assert statuses(evidence) == ["error", "ok"]
    assert hint in evidence.log.cells[0].error.hint
    assert "autograder" not in evidence.log.cells[0].error.traceback


@pytest.mark.parametrize(
    "flood", ["for n in range(300_000):\n    print(n)", "print('x' * 50_000_000)", "!yes | head -c 5000000"]
)
def test_a_flood_of_output_is_cut_and_hides_no_figure(executor, flood):
    cell = f"{flood}\nimport matplotlib.pyplot as plt\nplt.plot();"
    evidence = executor.run(job(cell, "print('next')", limits={"output_kb": 2}))
    text, figure = evidence.log.cells[0].outputs
    assert statuses(evidence) == ["ok", "ok"]
    assert text.data[2048:] == CUT and figure.kind == "png"
    assert printed(evidence) == "next"
