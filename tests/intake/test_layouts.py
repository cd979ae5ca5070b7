import stat
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.intake.choice import Suitability, choose
from autograder.integrations.canvas.download import CanvasName, canvas_name
from autograder.integrations.lms import open_layout
from autograder.model.errors import AutograderError
from tests.support.classroom import bare_notebook, tiny, write_files, zipped
from tests.support.course import CONFIG

ONE, TWO, BLANK, OTHER = map(bare_notebook, ["one", "two", "the blank handout", "another assignment"])
ASSIGNMENT = tiny(CONFIG + "    limits: {upload_mb: 1}\n")
GRADESCOPE = """\
submission_11:
  :submitters:
  - {':name': Student One, ':sid': '007', ':email': one@example.org}
  - {':name': Student Three, ':sid': '', ':email': three@example.org}
  :created_at: 2027-03-01 20:00:00.000000000 Z
submission_12:
  :submitters:
  - {':name': Student Two, ':sid': 008}
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: 2027-03-02 20:00:00.000000000 Z
"""


def suitability(notebook):
    kinds = {"the blank handout": Suitability.UNTOUCHED, "another assignment": Suitability.FOREIGN}
    return kinds.get(notebook.cells[0].source, Suitability.WORKED)


def choices(path):
    with open_layout(path, "tiny", marker="gradebook.sqlite") as layout:
        return {d.person.key: choose(d.entries, ASSIGNMENT, suitability) for d in layout.deliveries}


def taken(path):
    return {student: choice.refusal or choice.data for student, choice in choices(path).items()}


LAYOUTS = {
    "loose": (
        {"one.ipynb": ONE, "one.pdf": b"%PDF", "Two.IPYNB.txt": TWO, "README.md": "Hello", "data/a.csv": "a"},
        {"one": ONE, "Two": TWO},
    ),
    "no extension": ({"one": ONE, "two.json": TWO, "notes.json": "{}"}, {"one": ONE, "two": TWO}),
    "folders": (
        {
            "one/deep/work.ipynb": ONE,
            "twö/tiny.ipynb": TWO,
            "twö/.ipynb_checkpoints/tiny-checkpoint.ipynb": ONE,
        },
        {"one": ONE, "twö": TWO},
    ),
    "canvas": (
        {
            "onestudent_101_9001_tiny.ipynb": TWO,
            "onestudent_101_9005_tiny-1.ipynb": ONE,
            "twö_student_LATE_102_9002_lab_3_4_final.ipynb": TWO,
            "threestudent_103_text.html": b"<p>",
        },
        {"onestudent_101": ONE, "twö_student_102": TWO, "threestudent_103": b"<p>"},
    ),
    "canvas names with marks": (
        {"शर्माराहुल_LATE_103_9003_tiny.ipynb": ONE, f"{'İpek'.lower()}_104_9004_tiny.ipynb": TWO},
        {"शर्माराहुल_103": ONE, f"{'İpek'.lower()}_104": TWO},
    ),
    "canvas groups with numbers": (
        {
            "team_1_101_9001_tiny.ipynb": ONE,
            "team_2_LATE_102_9002_3_tiny.ipynb": TWO,
            "team_3_103_9003_a.ipynb": ONE,
        },
        {"team_1_101": ONE, "team_2_102": TWO, "team_3_103": ONE},
    ),
    "canvas files that start with a number": (
        {
            "one_7_9001_20270301_tiny.ipynb": ONE,
            "two_8_9002_tiny.ipynb": TWO,
            "three_9_9003_8_9002_a.ipynb": ONE,
        },
        {"one_7": ONE, "two_8": TWO, "three_9": ONE},
    ),
    "moodle teams": (
        {
            "Team Blue_7_assignsubmission_file/a.ipynb": ONE,
            "Default group_assignsubmission_file/a.ipynb": TWO,
        },
        {"Team Blue_7": ONE, "Default group": TWO},
    ),
    "anonymous canvas": (
        {"anon_aB3x9_9001_tiny.ipynb": ONE, "LATE_anon_ab3X9_9002_tiny.ipynb": TWO},
        {"anon_aB3x9": ONE, "anon_ab3X9": TWO},
    ),
    "numbered but not canvas": (
        {"lab_3_2027_one.ipynb": ONE, "lab_3_2027_two.ipynb": TWO},
        {"lab_3_2027_one": ONE, "lab_3_2027_two": TWO},
    ),
    "one number for the lab and one for the student": (
        {f"lab_3_{1000 + n}_work.ipynb": ONE for n in range(3)},
        {f"lab_3_{1000 + n}_work": ONE for n in range(3)},
    ),
    "moodle": (
        {
            "Student One_71_assignsubmission_file/tiny.ipynb": ONE,
            "Student One_71_assignsubmission_onlinetext/onlinetext.html": b"<p>",
            "Student Two_72_assignsubmission_file_/work.zip": zipped({"work/tiny.ipynb": TWO}),
        },
        {"Student One_71": ONE, "Student Two_72": TWO},
    ),
    "flat moodle": (
        {
            "Participant_71_assignsubmission_file_a.ipynb": ONE,
            "Participant_72_assignsubmission_file_b.ipynb": TWO,
        },
        {"Participant_71": ONE, "Participant_72": TWO},
    ),
    "gradescope": (
        {"submission_metadata.yml": GRADESCOPE, "submission_11/a.ipynb": ONE, "submission_12/b.ipynb": TWO},
        {"007": ONE, "three@example.org": ONE, "008": TWO},
    ),
    "otter": (
        {
            "tiny_2027_10_11T10_00_00_123456.zip": zipped({"tiny.ipynb": ONE, ".OTTER_LOG": b"\x80"}),
            "tiny_2027_10_12T11_30_00_654321.zip": zipped({"tiny.ipynb": TWO, "__zip_filename__": "x"}),
        },
        {"tiny_2027_10_11T10_00_00_123456": ONE, "tiny_2027_10_12T11_30_00_654321": TWO},
    ),
}


@pytest.mark.parametrize("wrapper", ["", "week 3/download/"])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_recognised(tmp_path, layout, packed, wrapper):
    files, expected = LAYOUTS[layout]
    files = {wrapper + name: data for name, data in files.items()}
    files |= {f"__MACOSX/{wrapper}._one.ipynb": b"\0", f"{wrapper}.DS_Store": b"\0"}
    write_files(tmp_path, {"class.zip": zipped(files)} if packed else files)
    assert taken(tmp_path / "class.zip" if packed else tmp_path) == expected


@pytest.mark.parametrize(
    ("files", "path", "student"),
    [
        ({"one.ipynb": ONE}, "one.ipynb", "one"),
        ({"one/homework.ipynb": ONE}, "", "one"),
        ({"submissions/one.ipynb": ONE}, "", "one"),
        ({"one.zip": zipped({"homework.ipynb": ONE})}, "one.zip", "one"),
        ({"one.zip": zipped({"tiny/tiny.ipynb": ONE, "tiny/data/a.csv": "a"})}, "one.zip", "one"),
        ({"one/work.zip": zipped({"work/homework.ipynb": ONE})}, "", "one"),
        ({"one/tiny.ipynb": ONE, "one/old/tiny.ipynb": TWO}, "", "one"),
        ({"download.zip": zipped({"one_101_9001_tiny.ipynb": ONE})}, "", "one_101"),
        ({"one.ipynb": ONE, "out/gradebook.sqlite": b"", "out/one/feedback.html": b""}, "", "one"),
    ],
)
def test_a_class_of_one(tmp_path, files, path, student):
    assert taken(write_files(tmp_path, files) / path) == {student: ONE}


def test_a_download_beside_a_notebook_that_came_by_mail(tmp_path):
    write_files(tmp_path, {"submissions.zip": zipped({"one_101_9001_tiny.ipynb": ONE}), "two.ipynb": TWO})
    assert taken(tmp_path) == {"one_101": ONE, "two": TWO}


def test_gradescope_gives_the_time(tmp_path):
    with open_layout(write_files(tmp_path, LAYOUTS["gradescope"][0]), "tiny", "gradebook.sqlite") as layout:
        times = {delivery.person.key: delivery.submitted_at for delivery in layout.deliveries}
    assert times["007"] == datetime(2027, 3, 1, 20, tzinfo=UTC)
    assert times["008"] == datetime(2027, 3, 2, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    ("wanted", "rival", "rival_data", "reason"),
    [
        ("mine.ipynb", "tiny.ipynb", BLANK, "untouched handout"),
        ("mine.ipynb", "tiny.ipynb", OTHER, "not this assignment's"),
        ("mine.ipynb", "tiny.ipynb", TWO[:20], "cannot be read"),
        ("tiny.ipynb", "tiny-Copy1.ipynb", TWO, "draft or a copy"),
        ("tiny (2).ipynb", "tiny.ipynb", TWO, "later version"),
        ("tiny.ipynb", "aside.ipynb", TWO, "assignment's name"),
    ],
)
def test_the_choice_between_two_is_explained(tmp_path, wanted, rival, rival_data, reason):
    write_files(tmp_path, {f"one/{wanted}": ONE, f"one/{rival}": rival_data, "two/tiny.ipynb": TWO})
    choice = choices(tmp_path)["one"]
    assert choice.data == ONE
    assert f"Took one/{wanted} and not one/{rival}" in choice.note and reason in choice.note


def test_a_bad_archive_is_refused_for_that_student_alone(tmp_path):
    link = zipfile.ZipInfo("tiny.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {
        "leaves.zip": zipped({"../tiny.ipynb": ONE}),
        "absolute.zip": zipped({"C:\\tiny.ipynb": ONE}),
        "link.zip": zipped({link: "elsewhere.ipynb"}),
        "expands.zip": zipped({"tiny.ipynb": ONE, "zeros": bytes(5 << 20)}),
        "large.ipynb": ONE + b" " * (1 << 20),
        "cut.zip": zipped({"tiny.ipynb": ONE})[:40],
        "many.zip": zipped({f"{n}.ipynb": ONE for n in range(51)}),
        "outside/../../tiny.ipynb": ONE,
        "report/report.pdf": b"%PDF",
        "report/report.docx": b"PK",
        "fine.ipynb": TWO,
    }
    found = taken(write_files(tmp_path, {"class.zip": zipped(files)}) / "class.zip")
    assert found.pop("fine") == TWO
    reasons = {"leaves": "leads out", "absolute": "leads out", "outside": "leads out", "link": "link"}
    reasons |= {"expands": "4 MB", "large": "1 MB", "cut": "whole zip", "many": "50", "report": "No notebook"}
    assert found.keys() == reasons.keys()
    assert all(reasons[student] in refusal for student, refusal in found.items()), found


def test_links_and_empty_folders_are_reported(tmp_path):
    folder = write_files(tmp_path / "class", {"one/tiny.ipynb": ONE})
    (folder / "two.ipynb").symlink_to(folder / "one/tiny.ipynb")
    (folder / "three").symlink_to(folder / "one")
    (folder / "four").mkdir()
    found = taken(folder)
    assert "link" in found["two"] and "link" in found["three"] and "empty" in found["four"]


def test_nothing_to_grade_is_an_error(tmp_path):
    with pytest.raises(AutograderError, match="holds no submissions"):
        taken(write_files(tmp_path, {"README.md": "Hello"}))


def test_a_download_that_was_cut_off_is_an_error(tmp_path):
    write_files(tmp_path, {"submissions.zip": zipped(LAYOUTS["canvas"][0])[:300]})
    with pytest.raises(AutograderError, match="not a whole zip"):
        taken(tmp_path / "submissions.zip")


@given(
    name=st.from_regex(r"[a-zéशा\u0307\u200d]{1,8}(_[a-z]{6,8})?", fullmatch=True),
    group=st.sampled_from(["", "_1", "_12"]),
    late=st.booleans(),
    user=st.integers(100, 10**6),
    attachment=st.integers(10**6, 10**9),
    own=st.text("ab_12 -.é", min_size=1),
)
def test_a_canvas_name_is_read_whatever_the_student_called_the_file(name, group, late, user, attachment, own):
    found = canvas_name(f"{name}{group}{'_LATE' * late}_{user}_{attachment}_{own}")
    assert found == CanvasName(name + group, str(user), False, attachment, late, own)
