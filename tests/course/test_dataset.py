"""Each format reads as one table, and takes changed rows back."""

import hashlib
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from autograder.course.data import unfolded
from autograder.course.dataset import load_dataset, write_changed
from autograder.model.errors import CourseError
from tests.support.course import CONFIG, make_course
from tests.support.data_sets import assignment_on, images, reviews
from tests.support.method import made_up_table

TABLE = made_up_table(size=40).assign(note=reviews(40).text)
PIXELS, LABELS = images(40, (4, 5, 3))


def save_csv(folder):
    TABLE[:30].to_csv(folder / "a.csv", index=False)
    TABLE[30:].iloc[:, ::-1].drop(columns="target").to_csv(folder / "b.csv", index=False)
    return {"file": "a.csv", "test_file": "b.csv", "target": "target"}


def save_parquet(folder):
    pytest.importorskip("pyarrow")
    typed = TABLE.assign(day=pd.date_range("2020-01-01", periods=40), rings=TABLE.rings.astype("Int8"))
    typed[:30].astype({"kind": "category"}).to_parquet(folder / "a.parquet")
    typed[30:].assign(kind=pd.Categorical(["salt"] * 10)).to_parquet(folder / "b.parquet")
    return {"file": "a.parquet", "test_file": "b.parquet", "target": "target"}


def save_npz(folder):
    names = np.array(["cat", "horse", "ox"])
    np.savez_compressed(folder / "a.npz", x=PIXELS, y=names[LABELS], names=names)
    return {"file": "a.npz", "target": "y"}


def save_both_parts(folder):
    np.savez(folder / "a.npz", x_train=PIXELS[:30], y_train=LABELS[:30, None], x_test=PIXELS[30:])
    return {"file": "a.npz", "test_file": "a.npz", "target": "y"}


def save_images(folder):
    for at, (pixels, label) in enumerate(zip(PIXELS, LABELS, strict=True)):
        (folder / f"a/{label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / f"a/{label}/{at}.{'jpg' if at % 2 else 'png'}")
    return {"file": "a", "target": "label"}


def save_texts(folder):
    for at, (text, _, label) in enumerate(reviews(40).itertuples(index=False)):
        path = folder / f"{'a' if at < 30 else 'b'}/{label}/{at}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    (folder / "a/README.txt").write_text("No row.")
    return {"file": "a", "test_file": "b", "target": "label"}


def load(folder, dataset):
    assignment = assignment_on(dataset)
    return load_dataset(assignment, {name: folder / name for name in assignment.data})


@pytest.mark.parametrize("save", [save_csv, save_parquet, save_npz, save_both_parts, save_images, save_texts])
@settings(max_examples=3, deadline=None)
@given(seed=st.integers(0, 1000))
def test_the_changed_files_read_as_the_changed_table(tmp_path_factory, save, seed):
    folder, copies = tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("copies")
    assignment = assignment_on(save(folder))
    files = unfolded({f"data/{name}": folder / name for name in assignment.data})

    def read(files):
        return load_dataset(assignment, {name.removeprefix("data/"): path for name, path in files.items()})

    before = read(files)
    frame, rows = before.frame, np.arange(32, 40)
    sources = np.random.default_rng(seed).integers(0, 30, (len(rows), frame.shape[1]))
    after = read(
        files | write_changed(assignment.dataset, files, frame.index.to_numpy(), (rows, sources), copies)
    )

    wanted, target = frame.to_numpy(object, copy=True), frame.columns.get_loc(assignment.dataset.target)
    if not before.can_relabel or frame.iloc[rows, target].isna().all():
        sources[:, target] = rows
    wanted[rows] = wanted[sources, np.arange(frame.shape[1])]
    assert len(frame) == 40 and before.test_start == (30 if assignment.dataset.test_file else None)
    assert pd.DataFrame(after.frame.to_numpy(object)).equals(pd.DataFrame(wanted))
    assert not after.frame.equals(frame)


def test_an_array_has_a_column_for_each_value(tmp_path):
    table = load(tmp_path, save_both_parts(tmp_path))
    assert table.shapes == {"x": (4, 5, 3)} and table.frame.y[:30].tolist() == LABELS[:30].tolist()
    assert (table.frame.drop(columns="y").to_numpy() == PIXELS.reshape(40, -1)).all()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda t: t.rename(columns={"area": "Area"}), "lacks `area` and has `Area` as well"),
        (lambda t: t.drop(columns=["rings", "target"]), "lacks `rings`\\."),
        (lambda t: t.assign(area="wide"), "has text in `area`"),
    ],
)
def test_split_files_whose_columns_differ(tmp_path, change, said):
    dataset = save_csv(tmp_path)
    change(TABLE[30:]).to_csv(tmp_path / "b.csv", index=False)
    with pytest.raises(
        CourseError, match=f"b.csv, line 1: the columns differ from those of a.csv, line 1.*{said}"
    ):
        load(tmp_path, dataset)


@pytest.mark.parametrize(
    ("save", "spoil", "said"),
    [
        (save_npz, lambda f: (f / "a.npz").write_text("x,y"), "is no .npz file"),
        (
            save_npz,
            lambda f: np.savez(f / "a.npz", x=np.array([{}, {}]), y=[1, 2]),
            "only numbers and strings",
        ),
        (save_npz, lambda f: np.savez(f / "a.npz", x=PIXELS, y=LABELS[1:]), "`x` has 40, `y` has 39"),
        (save_npz, save_both_parts, "name it as `file` and as `test_file`"),
        (save_both_parts, save_npz, "no array such as `x_train`"),
        (save_parquet, lambda f: (f / "b.parquet").write_text("x,y"), "b.parquet cannot be read as Parquet"),
        (save_images, lambda f: Image.new("RGB", (9, 9)).save(f / "a/0/z.png"), "images of one size"),
        (save_images, lambda f: (f / "a/0/z.png").write_text("x"), "a/0/z.png is no image"),
    ],
)
def test_a_bad_file_is_named(tmp_path, save, spoil, said):
    dataset = save(tmp_path)
    spoil(tmp_path)
    with pytest.raises(CourseError, match=said):
        load(tmp_path, dataset)


def test_parquet_without_pyarrow(tmp_path, monkeypatch):
    dataset = save_parquet(tmp_path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(CourseError, match="pip install pyarrow"):
        load(tmp_path, dataset)


def course_with_folder(root, entry):
    config = CONFIG.replace("data:\n", f"data:\n  notes: {{{entry}}}\n", 1).replace(
        "[line.csv]", "[line.csv, notes]"
    )
    course = make_course(root, config=config)
    for name in ("b/one.txt", "a.txt", ".DS_Store"):
        (root / "data/notes" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "data/notes" / name).write_text(name)
    return course


def test_a_folder_is_a_data_entry_with_a_checksum(tmp_path):
    listing = "".join(
        f"{hashlib.sha256(name.encode()).hexdigest()}  {name}\n" for name in ("a.txt", "b/one.txt")
    )
    course = course_with_folder(
        tmp_path, f"path: data/notes, sha256: {hashlib.sha256(listing.encode()).hexdigest()}"
    )
    tiny = course.assignment("tiny")
    assert list(course.data_files(tiny)) == ["line.csv", "notes/a.txt", "notes/b/one.txt"]
    (tmp_path / "data/notes/a.txt").rename(tmp_path / "data/notes/c.txt")
    with pytest.raises(CourseError, match="but the config says"):
        course.files(tiny)


@pytest.mark.parametrize("path", ["solutions", "solutions/tiny"])
def test_a_folder_of_answers_is_no_data(tmp_path, path):
    course = course_with_folder(tmp_path, f"path: {path}")
    with pytest.raises(CourseError, match="students get all of"):
        course.files(course.assignment("tiny"))
