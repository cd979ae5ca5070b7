"""The coach outside an assignment, while cells are edited, run again, deleted and run out of order."""

import pytest

from tests.support.live_notebook import REQUEST_METADATA

IMPORTS = """
import numpy as np
from sklearn.datasets import make_regression
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = "X, y = make_regression(400, 4, noise=9, random_state=0)"
LEAKY = """
scaler = StandardScaler()
X_train, X_test, y_train, y_test = train_test_split(scaler.fit_transform(X), y, random_state=0)
"""
SOUND = """
scaler = StandardScaler()
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
X_train, X_test = scaler.fit_transform(X_train), scaler.transform(X_test)
"""
FIT = "model = Ridge().fit(X_train, y_train)"
SCORE = "model.score(X_test, y_test)"


@pytest.fixture
def work(kernel, tmp_path):
    def start(front_end="jupyterlab", **cells):
        notebook = kernel.notebook(tmp_path, front_end)
        for name, source in {
            "coach": "%load_ext autograder",
            "imports": IMPORTS,
            "load": LOAD,
            **cells,
        }.items():
            notebook.run(name, source)
        return notebook

    return start


@pytest.mark.parametrize("front_end", REQUEST_METADATA)
def test_a_leak_is_noted_as_it_becomes_known_and_the_note_goes_with_the_fix(work, front_end):
    notebook = work(front_end, split=LEAKY)
    assert "This cell fitted StandardScaler on 400 rows, and 100 of them are now" in notebook.notes["split"]
    assert notebook.run("fit", FIT) == ""
    note = notebook.run("score", SCORE)
    assert f"Leakage. Cell {notebook.label('split')} fitted StandardScaler on 400 rows, 100 of them" in note
    assert "flatters" in note and "What to do: Split first" in note
    assert list(notebook.notes) == ["score"]
    for name, source in {"split": SOUND, "fit": FIT, "score": SCORE}.items():
        notebook.run(name, source)
        assert notebook.notes == {}


def test_a_scaler_for_a_plot_and_a_final_refit_get_no_note(work):
    notebook = work(plot="points = StandardScaler().fit_transform(X)", split=SOUND, fit=FIT, score=SCORE)
    notebook.run("refit", "final = Ridge().fit(X, y)")
    assert notebook.notes == {}


def test_a_fit_on_two_columns_may_be_for_a_figure(work):
    assert work(split=SOUND, surface="surface = Ridge().fit(X[:, :2], y)").notes == {}


def test_a_traceback_has_none_of_the_recorders_frames(work):
    notebook = work()
    notebook.run("bad", "Ridge().fit(X, y[:3])", may_fail=True)
    shown = "".join(notebook.cell("bad").outputs[0].traceback)
    assert "validate_data" in shown and "recorder" not in shown


def test_on_a_large_table_it_says_once_that_it_shows_no_notes(work):
    notebook = work(load="X, y = np.zeros((50_000, 41)), np.zeros(50_000)", split=LEAKY, fit=FIT)
    assert list(notebook.notes) == ["split"] and "too large to judge" in notebook.notes["split"]
    notebook.run("load", LOAD)
    assert "100 of them are now test rows" in notebook.run("split")


def test_a_score_on_training_rows_waits_for_the_test_that_may_follow(work):
    notebook = work(fit="model = Ridge().fit(X, y)", score="model.score(X, y)")
    assert notebook.notes == {}
    assert "Broken: No leakage" in notebook.run("status", "%autograder status")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("imports", f"{IMPORTS}\nimport math"),
        ("load", f"{LOAD}\nprint(X.shape)"),
        ("split", LEAKY),
        ("split", f"{LEAKY}\nprint(len(X_test))"),
        ("fit", FIT),
        ("score", SCORE),
    ],
)
def test_a_run_that_fixes_nothing_leaves_one_note(work, name, source):
    notebook = work(split=LEAKY, fit=FIT, score=SCORE)
    notebook.run(name, source)
    (note,) = notebook.notes.values()
    assert note.count("Coach: Leakage.") == 1


def test_a_new_random_split_does_not_accuse_the_model_of_the_old_one(work):
    notebook = work(split=SOUND.replace(", random_state=0", ""), fit=FIT, score=SCORE)
    notebook.run("split")
    assert notebook.notes == {}
    waiting = f"has changed: {notebook.label('fit')}, {notebook.label('score')}."
    assert waiting in notebook.run("status", "%autograder status")
    assert (note := notebook.run("score")) == "" or note.startswith("Coach: Careful")
    notebook.delete("status")
    notebook.run("fit")
    notebook.run("score")
    assert notebook.notes == {}


def test_a_model_that_outlives_its_cell_is_still_known_for_what_it_is(work):
    notebook = work(split=LEAKY, fit=FIT, score=SCORE)
    leaky = notebook.label("split")
    notebook.run("split", SOUND)
    note = notebook.run("score")
    assert f"Careful: leakage. Cell {leaky} fitted StandardScaler" in note and "has since changed" in note


def test_values_that_a_fixed_cell_left_scaled_are_told_as_left_over(work):
    split = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)"
    notebook = work(split=f"X[:] = StandardScaler().fit_transform(X)\n{split}", fit=FIT, score=SCORE)
    notebook.run("split", split)
    notebook.run("fit")
    assert "again from the top" in notebook.run("score")
    notebook.run_all()
    assert notebook.notes == {}


def test_going_back_after_a_final_refit_is_no_accusation(work):
    notebook = work(split=SOUND, fit=FIT, score=SCORE, refit="model.fit(scaler.transform(X), y);")
    assert "stands further down" in notebook.run("score")
    assert "Coach: Leakage" not in notebook.notes["score"]


@pytest.mark.parametrize("front_end", ["jupyterlab", "vscode", "classic"])
def test_a_deleted_cell_takes_its_mistake_with_it(work, front_end):
    notebook = work(front_end, split=LEAKY, fit=FIT, score=SCORE)
    notebook.delete("split")
    if front_end != "jupyterlab":
        notebook.save()
    notebook.run("other", "1 + 1")
    assert notebook.notes == {}


def test_a_note_whose_cell_is_deleted_comes_back_under_the_next(work):
    notebook = work(split=LEAKY, fit=FIT, score=SCORE, again=f"print({SCORE})")
    notebook.delete("score")
    assert "Coach: Leakage" in notebook.run("other", "1 + 1")


@pytest.mark.parametrize("shown", ["print(f'{error:.3f}')", "error"])
def test_a_score_by_hand_is_known_by_its_printed_value(work, shown):
    notebook = work(fit="model = Ridge().fit(X[:350], y[:350])", guess="guesses = model.predict(X[300:])")
    assert notebook.run("error", "error = abs(guesses - y[300:]).mean()") == ""
    assert "Coach: Faulty split" in notebook.run("shown", shown)
    assert len(notebook.own_outputs("shown")) == 1


def test_a_cell_that_broke_before_the_test_is_no_ground_for_a_verdict(work):
    sweep = "[Ridge(a).fit(X[:240], y[:240]).score(X[240:320], y[240:320]) for a in (1, 2, 3, 4)]"
    notebook = work(sweep=sweep)
    notebook.run("test", "Ridge(best).fit(X[:320], y[:320]).score(X[320:], y[320:])", may_fail=True)
    assert notebook.notes == {}
    assert "Broken" not in notebook.run("status", "%autograder status")


def test_a_coach_that_cannot_start_says_so_and_spares_the_cell(kernel, tmp_path):
    notebook = kernel.notebook(tmp_path)
    notebook.run(
        "coach",
        """
        import sys, unittest.mock
        with unittest.mock.patch.dict(sys.modules, {"autograder.workflows.coach.extension": None}):
            %load_ext autograder
        """,
    )
    assert "The coach could not start" in notebook.cell("coach").outputs[0].text


def test_a_change_after_the_test_gets_advice_once(work):
    notebook = work(split=SOUND, fit=FIT, score=SCORE)
    assert notebook.run("fit") == ""
    assert "changed after it was tested" in notebook.run("fit", FIT.replace("Ridge()", "Ridge(3)"))
    notebook.run("score")
    notebook.run("fit", FIT.replace("Ridge", "Lasso"))
    notebook.run("score")
    assert notebook.notes == {}


def test_loading_late_says_so_and_sees_through_earlier_imports(kernel, tmp_path):
    notebook = kernel.notebook(tmp_path)
    unpatched = (
        "train_test_split = __import__('autograder').kernel.recorder.patching.unwrapped(train_test_split)"
    )
    notebook.run("before", f"import autograder.kernel.recorder\n{IMPORTS}\n{unpatched}\n{LOAD}")
    notebook.run("old", "old = Lasso().fit(X[:300], y[:300])")
    assert "did not see the cells" in notebook.run("coach", "%load_ext autograder")
    assert notebook.run("unseen", "old.score(X[300:], y[300:])") == ""
    assert "100 of them are now test rows" in notebook.run("split", LEAKY)


@pytest.mark.parametrize("line", ["%load_ext autograder", "%reload_ext autograder"])
def test_loading_again_changes_nothing(work, line):
    notebook = work(split=LEAKY, fit=FIT, score=SCORE)
    notebook.run("coach", line)
    notebook.run("score")
    assert {name: note.count("Coach:") for name, note in notebook.notes.items()} == {"score": 1}


def test_it_may_be_loaded_outside_any_cell_as_by_ipythons_settings(kernel, tmp_path):
    notebook = kernel.notebook(tmp_path)
    notebook.evaluate("%load_ext autograder")
    assert "100 of them are now test rows" in notebook.run("all", f"{IMPORTS}\n{LOAD}\n{LEAKY}")


def test_unloading_turns_it_off(work):
    assert work(off="%unload_ext autograder", split=LEAKY, fit=FIT, score=SCORE).notes == {}


@pytest.mark.parametrize("magic", ["%%time", "%%capture"])
def test_a_cell_magic_hides_nothing(work, magic):
    notebook = work(split=f"{magic}\n{LEAKY}", fit=FIT, score=f"{magic}\n{SCORE}")
    assert "Coach: Leakage" in notebook.notes["score"]
    notebook.run("split", f"{magic}\n{SOUND}")
    assert notebook.notes == {}


def test_errors_blank_cells_and_an_interrupt_leave_it_working(work, kernel):
    notebook = work(split=LEAKY)
    for source in ("1 /", "Ridge().fit(X, y[:3])", "  "):
        assert notebook.run("bad", source, may_fail=True) == ""
    endless = "print(flush=True)\nwhile True: StandardScaler().fit(X_train)"
    notebook.run("bad", endless, may_fail=True, on_print=kernel.manager.interrupt_kernel)
    assert notebook.cell("bad").outputs[-1].ename == "KeyboardInterrupt"
    notebook.run("fit", FIT)
    assert "Coach: Leakage" in notebook.run("score", SCORE)


def test_a_fault_of_the_coach_is_told_once_and_spares_the_cell(work):
    notebook = work()
    notebook.evaluate(
        "from autograder.workflows.coach.extension import EXTENSIONS as _all\n"
        "_all[get_ipython()].coach._judge = lambda *args, **options: 1 / 0"
    )
    assert "The coach failed here (ZeroDivisionError" in notebook.run("split", f"{SOUND}\nlen(X_test)")
    assert [output.data["text/plain"] for output in notebook.own_outputs("split")] == ["100"]
    assert notebook.run("fit", FIT) == ""


def test_the_record_of_replaced_runs_is_freed(work):
    notebook = work(split=SOUND.replace(", random_state=0", ""), fit=FIT, score=f"scores = []\n{SCORE}")
    notebook.run("count", "scores.append(model.score(X_test, y_test)); scores = scores + []")
    held = (
        "from autograder.workflows.coach.extension import EXTENSIONS as _all\n"
        "_coach = _all[get_ipython()].coach\n"
        "print(len(_coach.history.alive), len(_coach._recording.store.arrays))"
    )
    sizes = []
    for _ in range(4):
        for name in ("split", "fit", "score", "count", "count"):
            notebook.run(name)
        sizes.append(notebook.evaluate(held))
    assert sizes[1] == sizes[3]


def test_the_students_text_stays_text(work):
    notebook = work(split=f"tag = '<img src=x>'\n{LEAKY}", fit=FIT, score=SCORE)
    html = notebook.cell("score").outputs[-1].data["text/html"]
    assert "&lt;img src=x&gt;" in html and "<img" not in html


def test_check_needs_a_saved_notebook(work):
    notebook = work()
    assert "No saved notebook with these cells" in notebook.run("check", "%autograder check")
    assert "There is no file `my work.ipynb`" in notebook.run("check", "%autograder check 'my work.ipynb'")


@pytest.mark.slow
def test_check_audits_the_saved_notebook_and_its_probe_sees_what_the_coach_cannot(work):
    by_hand = """
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
    guesses = X_test @ np.linalg.lstsq(X, y)[0]
    print(((guesses - y_test) ** 2).mean())
    """
    notebook = work(by_hand=by_hand)
    assert notebook.notes == {}
    notebook.save()
    assert "FAIL" in (text := notebook.run("check", "%autograder check")) and "no_leakage" in text
