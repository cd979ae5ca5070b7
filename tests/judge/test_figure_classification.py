import pytest

from tests.judge.test_figure_panels import PARITY, no_open_figures, verdict  # noqa: F401
from tests.judge.test_figure_plotly import PLOTLY

SETUP = f"""{PLOTLY}
import seaborn as sns
from sklearn.metrics import ConfusionMatrixDisplay, RocCurveDisplay, confusion_matrix, roc_curve
actual, guess = truth > -2.5, pred + rng.normal(0, 2, 40)
fpr, tpr, _ = roc_curve(actual, guess)
classes, guessed = np.digitize(truth, [-4, -2]), np.digitize(guess, [-4, -2])
cm = confusion_matrix(classes, guessed)
"""
ROC = {"name": "ROC curve", "kind": "line", "shows": [{"values": "tpr", "against": "fpr"}]}
MATRIX = {"name": "confusion matrix", "kind": "field", "shows": [{"values": "cm"}]}


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("plt.plot(fpr, tpr); label()", "pass"),
        ("RocCurveDisplay.from_predictions(actual, guess)", "pass"),
        (
            "RocCurveDisplay.from_predictions(actual, guess)\n"
            "fpr, tpr, _ = roc_curve(actual, guess, drop_intermediate=False)",
            "pass",
        ),
        ("sns.lineplot(x=fpr, y=tpr, errorbar=None); label()", "pass"),
        ("px.area(x=fpr, y=tpr).show()", "pass"),
        ("fpr, tpr, _ = roc_curve(actual, -guess); plt.plot(fpr, tpr); label()", "pass"),
        ("tpr, fpr = fpr, tpr; plt.plot(tpr, fpr); label()", "pass"),
        ("plt.plot(tpr, fpr); label()", "fail"),
        ("fpr, tpr = fpr[::-1], tpr[::-1]; plt.plot(tpr, fpr); label()", "fail"),
        ("RocCurveDisplay(fpr=tpr, tpr=fpr).plot()", "fail"),
        ("sns.lineplot(x=tpr, y=fpr, errorbar=None); label()", "fail"),
        ("px.line(x=tpr, y=fpr).show()", "fail"),
        ("plt.plot(fpr, tpr); plt.xlabel('Sensitivity'); plt.ylabel('1 - specificity')", "fail"),
    ],
)
def test_a_roc_curve_has_a_right_way_round(code, status):
    finding = verdict(SETUP + code, ROC)
    assert (finding.status, "swapped" in finding.message) == (status, status == "fail")


@pytest.mark.parametrize(
    "panel",
    [
        {"name": "curve", "shows": [{"values": "fpr", "against": "tpr"}]},
        {"name": "curve", "shows": [{"values": "points.1", "against": "points.0"}]},
        {"name": "ROC curve", "shows": [{"values": "tpr"}]},
        {"name": "curve", "shows": [{"values": "points.0", "axis": "x"}]},
    ],
)
def test_a_roc_curve_however_the_course_declares_it(panel):
    start = f"{SETUP}points = np.c_[fpr, tpr]; plt.figure(); label(); "
    assert [verdict(start + f"plt.plot({xy})", panel).status for xy in ("fpr, tpr", "tpr, fpr")] == [
        "pass",
        "fail",
    ]


@pytest.mark.parametrize("xy", ["truth, pred", "pred, truth"])
def test_a_parity_plot_of_sorted_shares_is_right_either_way(xy):
    code = f"truth = np.linspace(0, 1, 30); pred = truth**0.8; plt.scatter({xy}); diagonal(); label()"
    assert verdict(code, PARITY).status == "pass"


@pytest.mark.parametrize(
    ("code", "status"),
    [
        *(
            (f"ConfusionMatrixDisplay.from_predictions(classes, guessed, normalize={how!r})", "pass")
            for how in (None, "true", "pred", "all")
        ),
        ("sns.heatmap((100 * cm / cm.sum(axis=1, keepdims=True)).round(), annot=True); label()", "pass"),
        ("px.imshow((cm / cm.sum()).round(2), labels={'x': 'a', 'y': 'b'}).show()", "pass"),
        ("plt.imshow(cm); label(); cm = cm / cm.sum(axis=0)", "pass"),
        ("ConfusionMatrixDisplay.from_predictions(classes, classes, normalize='true')", "fail"),
        ("ConfusionMatrixDisplay.from_predictions(classes[:30], guessed[:30], normalize='true')", "fail"),
        ("plt.imshow(cm / cm.max() / 2); label()", "fail"),
    ],
)
def test_a_confusion_matrix_may_be_normalised(code, status):
    assert verdict(SETUP + code, MATRIX).status == status
