import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.intake.choice import Suitability, choose, choose_in
from autograder.intake.loose import share_loose_files
from autograder.intake.names import is_portable, original
from autograder.intake.other_files import with_modules
from autograder.integrations.lms import open_layout
from tests.support.classroom import bare_notebook, tiny, write_files, zipped
from tests.support.course import CONFIG

ASSIGNMENT = tiny(CONFIG + "    release: [knn.py, given.py]\n    limits: {upload_mb: 1}\n")
BLANK, A, B, HELP = b"k = ...\n", b"k = 1\n", b"k = 2\n", b"import deep\n"
RULES = with_modules(ASSIGNMENT, {"knn.py": BLANK})
BOOK = bare_notebook("import knn, utils")
MOODLE = "Student One_11_assignsubmission_file"
GRADESCOPE = (
    "submission_1:\n  :submitters:\n  - {':sid': one}\nsubmission_2:\n  :submitters:\n  - {':sid': two}\n"
)


def worked(notebook):
    return Suitability.WORKED


def take(path, rules=RULES):
    with open_layout(path, "tiny", marker="gradebook.sqlite") as layout:
        share_loose_files(layout, path, rules, 1)
        return {d.person.key: choose(d.entries, ASSIGNMENT, worked, rules) for d in layout.deliveries}, layout


def files_of(path, rules=RULES):
    return {student: dict(choice.files) for student, choice in take(path, rules)[0].items()}


CLASSES = {
    "folders": (
        {"one/a.ipynb": BOOK, "one/knn.py": A, "one/lib/more.py": B, "one/given.py": B, "one/tests/1.py": B}
        | {"two/deep/a.ipynb": BOOK, "two/knn (2).py": B, "three/a.ipynb": BOOK},
        {"one": {"knn.py": A, "lib/more.py": B}, "two": {"knn.py": B}, "three": {}},
    ),
    "the only folder": ({"one/work.ipynb": BOOK, "one/knn.py": A}, {"one": {"knn.py": A}}),
    "zips": (
        {"one.zip": zipped({"hw/a.ipynb": BOOK, "hw/KNN.py": A}), "two.zip": zipped({"a.ipynb": BOOK})},
        {"one": {"knn.py": A}, "two": {}},
    ),
    "canvas": (
        {
            "one_11_501_a.ipynb": BOOK,
            "one_11_502_knn.py": B,
            "one_11_503_knn-1.py": A,
            "one_11_504_utils-2.py": B,
        }
        | {
            "two_12_505_a.zip": zipped({"a.ipynb": BOOK}),
            "two_12_506_knn.py": B,
            "three_13_507_a.ipynb": BOOK,
        },
        {"one_11": {"knn.py": A, "utils.py": B}, "two_12": {"knn.py": B}, "three_13": {}},
    ),
    "moodle": (
        {f"{MOODLE}_a.ipynb": BOOK, f"{MOODLE}_knn.py": A}
        | {"Two_12_assignsubmission_file_/a.ipynb": BOOK, "Two_12_assignsubmission_file_/knn.py": B},
        {"Student One_11": {"knn.py": A}, "Two_12": {"knn.py": B}},
    ),
    "gradescope": (
        {"submission_metadata.yml": GRADESCOPE, "submission_1/a.ipynb": BOOK, "submission_1/knn.py": A}
        | {"submission_2/a.ipynb": BOOK},
        {"one": {"knn.py": A}, "two": {}},
    ),
    "one loose notebook": (
        {"one.ipynb": BOOK, "knn.py": A, "utils.py": HELP, "deep/__init__.py": B},
        {"one": {"knn.py": A, "utils.py": HELP, "deep/__init__.py": B}},
    ),
    "loose notebooks share nothing": (
        {"one.ipynb": BOOK, "two.ipynb": BOOK, "knn.py": A, "knn (1).py": B, "utils.py": B},
        {"one": {}, "two": {}},
    ),
    "loose files with a name in front": (
        {"one.ipynb": BOOK, "one_b.ipynb": BOOK, "one_knn.py": A, "one_b-knn.py": B, "one_c_knn.py": B},
        {"one": {"knn.py": A}, "one_b": {"knn.py": B}, "one_c_knn": {}},
    ),
    "a large class, with names in front in either letter case": (
        {f"s{n}.ipynb": BOOK for n in range(600)} | {"s1_knn.py": A, "S10 - knn.py": B},
        {f"s{n}": {} for n in range(600)} | {"s1": {"knn.py": A}, "s10": {"knn.py": B}},
    ),
    "a student with a module alone": ({"one.ipynb": BOOK, "two/knn.py": B}, {"one": {}, "two": {}}),
    "a student with a PDF": ({"one.ipynb": BOOK, "two.pdf": b"%PDF", "knn.py": B}, {"one": {}, "two": {}}),
}


@pytest.mark.parametrize("name", CLASSES)
def test_each_student_gets_their_own_files(tmp_path, name):
    files, expected = CLASSES[name]
    assert files_of(write_files(tmp_path / "class", files)) == expected


def test_a_zip_of_a_flat_class_shares_nothing_and_says_so(tmp_path):
    write_files(tmp_path, {"class.zip": zipped({"one.ipynb": BOOK, "two.ipynb": BOOK, "knn.py": A})})
    choices, layout = take(tmp_path / "class.zip")
    assert "knn.py: given to nobody" in layout.notes[0] and "one_knn.py" in layout.notes[0]
    assert [choice.note[:15] for choice in choices.values()] == ["Missing: knn.py"] * 2


def test_a_named_notebook_takes_only_what_it_needs_from_its_folder(tmp_path):
    beside = {"knn-1.py": A, "utils.py": HELP, "deep/x.py": B, "private.py": B, "other/knn.py": B}
    write_files(tmp_path, {"one.ipynb": BOOK, "handout.zip": zipped({"a.ipynb": BOOK}), **beside})
    assert files_of(tmp_path / "one.ipynb") == {"one": {"knn.py": A, "utils.py": HELP, "deep/x.py": B}}
    write_files(tmp_path, {"two.ipynb": BOOK})
    assert files_of(tmp_path / "one.ipynb") == {"one": {}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"knn.py": BLANK.replace(b"\n", b"\r\n"), "knn (2).py": A}, {"knn.py": A}),
        ({"knn.py": A, "knn (2).py": B}, {"knn.py": A}),
        ({"knn (2).py": B, "knn (10).py": A}, {"knn.py": A}),
        ({"knn.py": BLANK, "test_knn.py": A}, {"knn.py": BLANK, "test_knn.py": A}),
        ({"old/knn.py": B, "src/knn.py": A}, {"knn.py": A, "old/knn.py": B}),
        ({".ipynb_checkpoints/knn-checkpoint.py": B, "knn.py.txt": A}, {"knn.py": A}),
        ({"knn.py": A, "big.py": b"#" * (1 << 20), "notes.txt": A, "what?.py": A}, {"knn.py": A}),
        ({"knn.py": A, "part-1.py": A, "part-2.py": B}, {"knn.py": A, "part-1.py": A, "part-2.py": B}),
    ],
)
def test_which_copy_is_taken_and_that_it_is_stored_whole(files, expected):
    notebook = bare_notebook("%run part-1.py\n%run part-2.py")
    choice = choose_in("a.zip", zipped({"a.ipynb": notebook, **files}), ASSIGNMENT, worked, RULES)
    stored = choose_in("stored.zip", choice.packed, ASSIGNMENT, worked, RULES)
    assert (choice.data, choice.files) == (stored.data, stored.files) == (notebook, expected)


def test_folders_tell_required_namesakes_apart():
    rules = with_modules(ASSIGNMENT, {"a/core.py": BLANK, "b/core.py": BLANK})
    choice = choose_in("a.zip", zipped({"a.ipynb": BOOK, "b/core.py": B}), ASSIGNMENT, worked, rules)
    assert choice.files == {"b/core.py": B} and choice.note.startswith("Missing: a/core.py.")


def test_links_and_paths_that_leave_are_not_taken(tmp_path):
    write_files(tmp_path, {"secret.py": A, "class/one/a.ipynb": BOOK})
    (tmp_path / "class/one/knn.py").symlink_to(tmp_path / "secret.py")
    choice = take(tmp_path / "class")[0]["one"]
    assert not choice.files and "links are not followed" in choice.note
    leaving = choose_in("a.zip", zipped({"a.ipynb": BOOK, "../knn.py": A}), ASSIGNMENT, worked, RULES)
    assert not leaving.files and "leads out" in leaving.refusal


def test_a_module_without_its_notebook_is_refused_by_name():
    for name, data in ("knn.py", A), ("a.zip", zipped({"knn.py": A})):
        assert (
            "No notebook was handed in with knn.py"
            in choose_in(name, data, ASSIGNMENT, worked, RULES).refusal
        )


@settings(derandomize=True, max_examples=60)
@given(
    st.from_regex(r"[a-z_][a-z0-9_]{0,12}", fullmatch=True),
    st.sampled_from(
        ["{}.py", "{}-1.py", "{} (2).py", "{}(3).py", "{} copy.py", "{} - Copy (2).py", "Copy of {}.py"]
    ),
)
def test_a_renamed_copy_gives_back_its_name(stem, pattern):
    assert original(pattern.format(stem)).name == f"{stem}.py"


@pytest.mark.parametrize(
    "path", ["../a.py", "a/../b.py", "/a.py", "a//b.py", "C:a.py", "a\\b.py", "a./b.py", "a" * 300]
)
def test_paths_that_are_not_portable(path):
    assert is_portable("lib/a.py") and not is_portable(path)
