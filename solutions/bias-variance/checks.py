"""Every function is called on inputs of ours, with a model of ours, so one task's fault stays in that task.

Where a function builds on an earlier one, the result that the student's own earlier function implies is
accepted beside the true one. Random results are compared within five standard errors or more.
"""

import re

import numpy as np

from autograder.checks import ask, close, graded

PARTS = ["e_in", "e_out", "bias2", "variance"]
GRID = np.linspace(-0.9995, 0.9995, 2000)

rng = np.random.default_rng(2718)
X, Y = rng.uniform(-1, 2, 7), rng.normal(0.6, 1, 7)
H = [-0.7, 0.45]
SET_X = rng.uniform(-1, 1, (400, 3))
SET_Y = np.sin(np.pi * SET_X)
NOISE = 0.7
NOISY_Y = SET_Y + rng.normal(0, NOISE, SET_X.shape)

# Unlike the least-squares line, this fit has no heavy tail, so its averages settle quickly.
FIT = "(lambda x, y: (2 * np.mean(x * y), np.mean(y) + 0.2))"
SETS = "list(zip(xs, ys))"
RNG = "np.random.default_rng(31)"
MODELS = "(fit_constant, fit_line)"


def error_against_target(h):
    return np.mean((np.polyval(h, GRID) - np.sin(np.pi * GRID)) ** 2)


def true_parts(xs, ys):
    slopes, intercepts = 2 * (xs * ys).mean(axis=1), ys.mean(axis=1) + 0.2
    bias2 = error_against_target([slopes.mean(), intercepts.mean()])
    variance = slopes.var() / 3 + intercepts.var()
    e_in = np.mean((slopes[:, None] * xs + intercepts[:, None] - ys) ** 2)
    return {"e_in": e_in, "e_out": bias2 + variance, "bias2": bias2, "variance": variance}


def is_one_of(value, *accepted):
    return any(close(value, wanted, rel=0.02) for wanted in accepted if wanted is not None)


def assert_stated(run, task, *accepted, rel=0.0, margin=0.006):
    """The task's text gives every number of one accepted list. `figure_panels` charges for no text at all."""
    lists = [np.ravel(np.asarray(numbers, dtype=float)) for numbers in accepted]
    assert np.isfinite(lists[0]).all(), "Your functions gave no numbers for the figure."
    text = " ".join(text for panel in run.panels(task) for text in panel.texts)
    stated = np.array(re.findall(r"\d*\.?\d+(?:e[-+]?\d+)?", text), dtype=float)
    assert not stated.size or any(
        all(np.isclose(stated, number, rtol=rel, atol=margin).any() for number in numbers)
        for numbers in lists
    ), "The text panel should give your results for both models, at the sliders' starting values."


def series(run, panel, kind):
    return [(run.array(drawn.x), run.array(drawn.y)) for drawn in panel.series if drawn.kind == kind]


def straight_lines(run, panel):
    fits = [(np.polyfit(x, y, 1), x, y) for x, y in series(run, panel, "line") if np.ptp(x) > 0]
    return [h for h, x, y in fits if close(np.polyval(h, x), y, margin=1e-4)]


def numbers_of(results):
    return [[parts[key] for key in PARTS] for parts in results]


@graded(1, weight=2, h=ask("fit_constant(x, y)", x=X, y=Y))
def constant_is_least_squares(h):
    """fit_constant finds the least-squares constant on new points"""
    assert close(h, [0, Y.mean()]), "Return (0, b), with the b that makes the squared error least."


@graded(1, weight=4, h=ask("fit_line(x, y)", x=X, y=Y))
def line_is_least_squares(h):
    """fit_line finds the least-squares line on new points"""
    assert close(h, np.polyfit(X, Y, 1)), (
        "Return (slope, intercept), in that order, fitted to all the points."
    )


@graded(1, weight=4, error=ask("out_of_sample_error(tuple(h))", h=H))
def out_of_sample_error_is_right(error):
    """out_of_sample_error is right for a new hypothesis"""
    assert is_one_of(error, error_against_target(H)), "Take the mean squared difference from the target."


@graded(
    1,
    weight=4,
    best=ask(f"[fit(GRID, target(GRID)) for fit in {MODELS}]"),
    errors=ask(f"[out_of_sample_error(fit(GRID, target(GRID))) for fit in {MODELS}]"),
)
def best_figure_is_yours(best, errors, run, solution):
    """What the figure shows agrees with your best fits"""
    assert_stated(run, 1, errors, solution.errors)
    panels = [panel for panel in run.panels(1) if len(series(run, panel, "line")) > 1]
    drawn = [h for panel in panels for h in straight_lines(run, panel)]
    assert len(panels) < 2 or all(any(close(h, wanted, margin=0.02) for h in drawn) for wanted in best), (
        "Draw the best constant in one panel and the best line in the other."
    )


@graded(2, weight=3, sample=ask(f"draw_sample(4000, {RNG})"))
def sample_is_uniform_on_the_target(sample):
    """draw_sample draws uniform inputs, with exact labels"""
    x, y = sample
    assert len(x) == 4000 and close(y, np.sin(np.pi * x)), "Return n inputs, and the target at each."
    assert close(np.sort(x), np.linspace(-1, 1, 4000), margin=0.1), "Draw x uniformly from -1 to 1."


@graded(2, weight=2, draws=ask("[draw_sample(5, np.random.default_rng(seed))[0] for seed in (8, 8, 9)]"))
def sample_follows_the_generator(draws):
    """draw_sample takes its randomness from rng"""
    first, again, other = draws
    assert close(first, again), "The same generator state should give the same sample. Draw from `rng`."
    assert not close(first, other), "Another seed should give another sample. Draw from `rng`."


@graded(2, weight=3, error=ask("in_sample_error(tuple(h), x, y)", h=H, x=X, y=Y))
def in_sample_error_is_right(error):
    """in_sample_error is right on new points"""
    assert close(error, np.mean((np.polyval(H, X) - Y) ** 2)), "Take the mean squared difference from `y`."


@graded(
    2,
    weight=4,
    errors=ask(
        "[(in_sample_error(fit(x, y), x, y), out_of_sample_error(fit(x, y)))"
        f" for x, y in [draw_sample(2, np.random.default_rng(0))] for fit in {MODELS}]"
    ),
    again=ask("[draw_sample(2, np.random.default_rng(0))[0] for _ in range(2)]"),
)
def one_set_figure_is_yours(errors, again, run):
    """The numbers in the figure agree with your training set"""
    from_drawing = [
        (np.mean((np.polyval(h, x) - y) ** 2), error_against_target(h))
        for panel in run.panels(2)
        for x, y in series(run, panel, "points")[:1]
        for h in straight_lines(run, panel)[:1]
    ]
    # A sample that ignores its seed cannot be drawn again, and has been charged for above.
    margin = 0.006 if close(*again) else np.inf
    assert_stated(run, 2, errors, *[from_drawing] * (len(from_drawing) > 1), rel=0.01, margin=margin)


DECOMPOSED = ask(f"decompose({FIT}, {SETS})", xs=SET_X, ys=SET_Y)
IMPLIED = ask(
    f"{{'e_in': np.mean([in_sample_error({FIT}(x, y), x, y) for x, y in {SETS}]),"
    f" 'e_out': np.mean([out_of_sample_error({FIT}(x, y)) for x, y in {SETS}]),"
    f" 'bias2': out_of_sample_error(np.mean([{FIT}(x, y) for x, y in {SETS}], axis=0))}}",
    xs=SET_X,
    ys=SET_Y,
)


def part_is_right(key, parts, implied, ys=SET_Y):
    return is_one_of(parts[key], true_parts(SET_X, ys)[key], None if implied is None else implied.get(key))


@graded(3, weight=4, parts=DECOMPOSED, implied=IMPLIED)
def errors_are_averaged(parts, implied=None):
    """decompose averages E_in and E_out over new training sets"""
    assert part_is_right("e_in", parts, implied), (
        "Score each hypothesis on its own training set, then average."
    )
    assert part_is_right("e_out", parts, implied), "Score each hypothesis against the target, then average."


@graded(3, weight=5, parts=DECOMPOSED, implied=IMPLIED)
def bias_is_right(parts, implied=None):
    """decompose finds bias² for a new model"""
    assert part_is_right("bias2", parts, implied), "Average the hypotheses first, then square their error."


@graded(3, weight=5, parts=DECOMPOSED)
def variance_is_right(parts):
    """decompose finds the variance for a new model"""
    assert part_is_right("variance", parts, None), (
        "At each x, take the mean squared distance of the hypotheses from their average. Then average over x."
    )


@graded(
    3,
    weight=4,
    results=ask(
        f"[decompose(fit, [draw_sample(2, rng) for _ in range(2000)]) for rng in [{RNG}] for fit in {MODELS}]"
    ),
)
def many_sets_figure_is_yours(results, run):
    """The numbers in the figure agree with your decomposition"""
    assert_stated(run, 3, numbers_of(results), rel=0.2, margin=0.02)


def assert_indexed(table):
    labels = [table.index, *(table[column] for column in table)]
    assert any(list(sizes) == [3, 11] for sizes in labels), "Give one row for each N, with N as the index."
    assert set(PARTS) <= set(table), f"The columns should be {', '.join(PARTS)}."


def assert_curves(table, implied, solution):
    accepted = [solution.table[PARTS], *([] if implied is None else [numbers_of(implied)])]
    assert any(close(table[PARTS], wanted, rel=0.2, margin=0.01) for wanted in accepted), (
        "For each N, draw `experiments` new training sets of N points, and decompose the given model's error."
    )


def assert_curves_drawn(run, task, tables):
    ends = numbers_of(table.iloc[-1] for table in tables)
    assert_stated(run, task, ends, rel=0.05, margin=0.02)
    panels = [[y[x.argmax()] for x, y in series(run, panel, "line")] for panel in run.panels(task)]
    panels = [drawn for drawn in panels if len(drawn) >= 4]
    assert len(panels) < 2 or all(
        any(all(np.isclose(drawn, end, rtol=0.05, atol=0.02).any() for end in model) for drawn in panels)
        for model in ends
    ), "Draw the constant model's four curves in one panel, and the line's in the other."


CURVES = ask(f"error_curves({FIT}, [3, 11], 1500, {RNG})")


@graded(4, weight=2, table=CURVES)
def curves_have_a_row_a_size(table):
    """error_curves returns a row for each N that it is given"""
    assert_indexed(table)


@graded(
    4,
    weight=6,
    table=CURVES,
    implied=ask(
        f"[decompose({FIT}, [draw_sample(n, rng) for _ in range(1500)]) for rng in [{RNG}] for n in (3, 11)]"
    ),
)
def curves_are_right(table, solution, implied=None):
    """error_curves is right for a new model and new sizes"""
    assert_curves(table, implied, solution)


@graded(4, weight=4, tables=ask(f"[error_curves(fit, SIZES[-1:], 500, {RNG}) for fit in {MODELS}]"))
def curves_figure_is_yours(tables, run):
    """What the figure shows agrees with your curves"""
    assert_curves_drawn(run, 4, tables)


@graded(5, weight=4, sample=ask(f"draw_noisy_sample(4000, 0.3, {RNG})"))
def noise_has_the_given_size(sample):
    """draw_noisy_sample adds independent noise of the given standard deviation"""
    x, y = sample
    noise = y - np.sin(np.pi * x)
    assert len(x) == 4000 and abs(noise.mean()) < 0.03 and close(noise.std(), 0.3, rel=0.07), (
        "Add a separate draw to each label, with mean 0 and standard deviation (not variance) `noise`."
    )


NOISY = {
    "parts": ask(f"decompose_noisy({FIT}, {SETS}, {NOISE}, {RNG})", xs=SET_X, ys=NOISY_Y),
    "implied": ask(f"dict(decompose({FIT}, {SETS}))", xs=SET_X, ys=NOISY_Y),
}


@graded(5, weight=3, **NOISY)
def noise_leaves_the_definitions(parts, implied=None):
    """decompose_noisy measures E_in, bias² and variance as before"""
    for key in ["e_in", "bias2", "variance"]:
        assert part_is_right(key, parts, implied, NOISY_Y), f"`{key}` should not involve the new labels."


@graded(5, weight=4, **NOISY)
def noisy_labels_raise_e_out(parts, implied=None):
    """decompose_noisy measures E_out against new noisy labels"""
    clean = [true_parts(SET_X, NOISY_Y)["e_out"], *([implied["e_out"]] if implied else [])]
    assert any(close(parts["e_out"], error + NOISE**2, margin=0.04) for error in clean), (
        "Score each hypothesis against the target plus fresh noise of standard deviation `noise`."
    )


@graded(
    5,
    weight=3,
    results=ask(
        "[decompose_noisy(fit, [draw_noisy_sample(10, 0.5, rng) for _ in range(1000)], 0.5, rng)"
        f" for rng in [{RNG}] for fit in {MODELS}]"
    ),
)
def noisy_sets_figure_is_yours(results, run):
    """The numbers in the figure agree with your noisy decomposition"""
    assert_stated(run, 5, numbers_of(results), rel=0.1, margin=0.035)


NOISY_CURVES = ask(f"noisy_error_curves({FIT}, [3, 11], 1500, {NOISE}, {RNG})")


@graded(6, weight=2, table=NOISY_CURVES)
def noisy_curves_have_a_row_a_size(table):
    """noisy_error_curves returns a row for each N that it is given"""
    assert_indexed(table)


@graded(
    6,
    weight=5,
    table=NOISY_CURVES,
    implied=ask(
        f"[decompose_noisy({FIT}, [draw_noisy_sample(n, {NOISE}, rng) for _ in range(1500)], {NOISE}, rng)"
        f" for rng in [{RNG}] for n in (3, 11)]"
    ),
)
def noisy_curves_are_right(table, solution, implied=None):
    """noisy_error_curves is right for a new model, sizes and noise"""
    assert_curves(table, implied, solution)


@graded(
    6,
    weight=3,
    tables=ask(f"[noisy_error_curves(fit, NOISY_SIZES[-1:], 500, 0.5, {RNG}) for fit in {MODELS}]"),
)
def noisy_curves_figure_is_yours(tables, run):
    """What the figure shows agrees with your noisy curves"""
    assert_curves_drawn(run, 6, tables)
