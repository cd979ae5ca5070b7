# %% [markdown]
# # Bias and variance: approximation against learning
#
# Which is the better model of a sine wave, a constant or a straight line? If you know the wave, the line
# wins easily. If you must *learn* it from two points, the constant wins, and by a wide margin. This notebook
# is about why, and about how much data it takes to turn the answer round.
#
# With real data you have one training set and never see the truth. Here the truth is known,
#
# $$f(x) = \sin \pi x, \qquad x \text{ uniform on } [-1, 1],$$
#
# and training sets are free, so you can measure what is usually only argued about. The example is from
# Abu-Mostafa, Magdon-Ismail and Lin, *Learning from Data* (2012). You will compare two models:
#
# | Model | Hypothesis | In code |
# |---|---|---|
# | Constant | $h(x) = b$ | the pair `(0, b)` |
# | Line | $h(x) = ax + b$ | the pair `(a, b)` |
#
# **How it is graded.** Tasks 1 to 6 are code (80 points) and tasks 7 and 8 are written (20). You write
# functions, and the sliders that we provide call them. The grader calls them too, on inputs that you have not
# seen, so keep their names and arguments, and take all randomness from the `rng` that is passed in. It reads
# each figure as it is first drawn, so leave the starting values in the `explore` calls as they are. Every
# figure has three panels: the constant model, the line, and the numbers. Label both axes of the first two; a
# missing or unlabelled panel costs half of its task.
#
# **What to hand in.** This notebook, after *Restart kernel and run all cells*. The sliders need
# `ipywidgets`; if they do not appear, call the function yourself, as in `show_one_set(seed=0, n=2)`.
#
# Read the next cell before you start. It has nothing to fill in.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from ipywidgets import FloatSlider, IntSlider, interact

# The midpoints of 200 equal steps: a mean over GRID stands for the expectation over x.
GRID = np.linspace(-0.995, 0.995, 200)


def target(x):
    return np.sin(np.pi * x)


def predict(h, x):
    """The values at x of the hypothesis h = (slope, intercept)."""
    slope, intercept = h
    return slope * x + intercept


def three_panels():
    """A new figure's axes: one for the constant model, one for the line, and one for the numbers."""
    _, axes = plt.subplots(1, 3, figsize=(12, 3.8), width_ratios=[4, 4, 3], layout="constrained")
    axes[0].set_title("Constant model")
    axes[1].set_title("Linear model")
    axes[2].axis("off")
    return axes


def write_numbers(ax, constant, line):
    """Fill the text panel from two dictionaries of numbers, one a model, with the same keys."""
    table = pd.DataFrame({"constant": constant, "line": line}).to_string(float_format="{:7.3f}".format)
    ax.text(0, 0.5, table, family="monospace", fontsize=11, linespacing=1.6, verticalalignment="center")


def explore(show, **start):
    """Call `show` with these starting values, and again whenever one of their sliders is moved."""
    ranges = {"seed": (0, 99, 1), "n": (2, 50, 1), "experiments": (100, 10000, 100), "noise": (0, 1, 0.05)}
    sliders = {}
    for name, value in start.items():
        low, high, step = ranges[name]
        slider = FloatSlider if name == "noise" else IntSlider
        sliders[name] = slider(value, min=low, max=high, step=step, continuous_update=False)
    interact(show, **sliders)


# %% [markdown]
# ## Task 1: The best approximation
#
# First, no learning: how close can each model get when $f$ is known everywhere? Write
#
# - `fit_constant(x, y)` and `fit_line(x, y)`, which take two arrays and return the pair `(slope, intercept)`
#   with the least squared error on those points;
# - `out_of_sample_error(h)`, which returns $E_\text{out} = \mathbb{E}_x[(h(x) - f(x))^2]$, as a mean over
#   `GRID`;
# - `show_best()`, which fits both models to $f$ on the whole of `GRID`. Each model's panel shows $f$ and the
#   fit, with labelled axes and a legend. The text panel gives each $E_\text{out}$.
#
# You should find 0.50 for the constant and 0.20 for the line. No training set can do better than these.


# %%
def fit_constant(x, y):
    """The least-squares constant, as (0, intercept)."""
    return 0.0, np.mean(y)  # SOLUTION


def fit_line(x, y):
    """The least-squares line, as (slope, intercept)."""
    # BEGIN SOLUTION
    x_mean, y_mean = np.mean(x), np.mean(y)
    slope = (x - x_mean) @ (y - y_mean) / ((x - x_mean) @ (x - x_mean))
    return slope, y_mean - slope * x_mean
    # END SOLUTION


def out_of_sample_error(h):
    """The mean squared distance between h and the target."""
    return np.mean((predict(h, GRID) - target(GRID)) ** 2)  # SOLUTION


# BEGIN SOLUTION NO PROMPT
def finish_panel(ax):
    ax.plot(GRID, target(GRID), color="black", label="Target")
    ax.set(xlabel="x", ylabel="y", ylim=(-2, 2), xticks=[-1, -0.5, 0, 0.5, 1])
    ax.legend(loc="upper left", fontsize=9)


# END SOLUTION
def show_best():
    *model_axes, text_ax = three_panels()
    # BEGIN SOLUTION
    numbers = []
    for ax, fit in zip(model_axes, [fit_constant, fit_line], strict=True):
        best = fit(GRID, target(GRID))
        ax.plot(GRID, predict(best, GRID), color="C3", label="Best approximation")
        finish_panel(ax)
        numbers.append({"E_out": out_of_sample_error(best)})
    write_numbers(text_ax, *numbers)
    # END SOLUTION
    plt.show()


show_best()

# %% [markdown]
# ## Task 2: One training set
#
# A learner sees only a sample, and can measure only its error on that sample, $E_\text{in}$. Write
#
# - `draw_sample(n, rng)`, which returns the arrays `x, y`: `n` inputs drawn uniformly from $[-1, 1]$ with the
#   NumPy generator `rng`, and their exact labels $f(x)$;
# - `in_sample_error(h, x, y)`, the mean squared error of `h` on those points;
# - `show_one_set(seed, n)`, which draws one sample with `np.random.default_rng(seed)` and fits both models to
#   it. Each model's panel shows $f$, the points and the fit. The text panel gives $E_\text{in}$ and
#   $E_\text{out}$ for both.
#
# Leave `n` at 2 and try ten seeds. The line's $E_\text{in}$ is always zero. What does that tell you about its
# $E_\text{out}$?


# %%
def draw_sample(n, rng):
    """A training set x, y of n points without noise."""
    # BEGIN SOLUTION
    x = rng.uniform(-1, 1, n)
    return x, target(x)
    # END SOLUTION


def in_sample_error(h, x, y):
    """The mean squared error of h on the points x, y."""
    return np.mean((predict(h, x) - y) ** 2)  # SOLUTION


def show_one_set(seed, n):
    *model_axes, text_ax = three_panels()
    # BEGIN SOLUTION
    x, y = draw_sample(n, np.random.default_rng(seed))
    numbers = []
    for ax, fit in zip(model_axes, [fit_constant, fit_line], strict=True):
        h = fit(x, y)
        ax.plot(GRID, predict(h, GRID), color="C3", label="Fit")
        ax.scatter(x, y, zorder=3, label="Training set")
        finish_panel(ax)
        numbers.append({"E_in": in_sample_error(h, x, y), "E_out": out_of_sample_error(h)})
    write_numbers(text_ax, *numbers)
    # END SOLUTION
    plt.show()


explore(show_one_set, seed=0, n=2)

# %% [markdown]
# ## Task 3: Many training sets
#
# One sample may be lucky. To judge a *model*, repeat the experiment: each training set $D$ gives a hypothesis
# $g_D$, and their average is $\bar g(x) = \mathbb{E}_D[g_D(x)]$. The expected error then splits exactly in
# two:
#
# $$\mathbb{E}_D[E_\text{out}(g_D)] =
# \underbrace{\mathbb{E}_x\big[(\bar g(x) - f(x))^2\big]}_{\text{bias}^2} +
# \underbrace{\mathbb{E}_x \mathbb{E}_D\big[(g_D(x) - \bar g(x))^2\big]}_{\text{variance}}$$
#
# Write `decompose(fit, samples)`. `fit` is a function like `fit_line`, and `samples` is a list of `(x, y)`
# training sets. It returns a dictionary of four numbers: `e_in` and `e_out`, each averaged over the training
# sets, `bias2` and `variance`. Compute `e_out` from its definition, so that the identity is a real check.
#
# Then write `show_many_sets(seed, n, experiments)`. Each model's panel shows $f$, $\bar g$, and the spread of
# the hypotheses: the first 50 or so as faint lines, or a band of one standard deviation. The text panel gives
# the four numbers for both models.
#
# At $N = 2$, bias² and variance are near 0.50 and 0.25 for the constant, and 0.21 and 1.68 for the line. Your
# figures will move a little with the seed, and less as you add experiments.


# %%
def decompose(fit, samples):
    """The dictionary of e_in, e_out, bias2 and variance for this model over these training sets."""
    # BEGIN SOLUTION
    hypotheses = [fit(x, y) for x, y in samples]
    curves = np.array([predict(h, GRID) for h in hypotheses])
    average = curves.mean(axis=0)
    return {
        "e_in": np.mean([in_sample_error(h, x, y) for h, (x, y) in zip(hypotheses, samples, strict=True)]),
        "e_out": np.mean((curves - target(GRID)) ** 2),
        "bias2": np.mean((average - target(GRID)) ** 2),
        "variance": np.mean((curves - average) ** 2),
    }
    # END SOLUTION


# BEGIN SOLUTION NO PROMPT
def plot_hypotheses(ax, fit, samples):
    curves = np.array([predict(fit(x, y), GRID) for x, y in samples])
    average, spread = curves.mean(axis=0), curves.std(axis=0)
    ax.plot(GRID, curves[:50].T, color="grey", alpha=0.25, linewidth=0.6)
    ax.fill_between(GRID, average - spread, average + spread, color="C3", alpha=0.15, label="± 1 SD")
    ax.plot(GRID, average, color="C3", linewidth=2, label="Average fit")
    finish_panel(ax)


# END SOLUTION
def show_many_sets(seed, n, experiments):
    *model_axes, text_ax = three_panels()
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    samples = [draw_sample(n, rng) for _ in range(experiments)]
    for ax, fit in zip(model_axes, [fit_constant, fit_line], strict=True):
        plot_hypotheses(ax, fit, samples)
    write_numbers(text_ax, decompose(fit_constant, samples), decompose(fit_line, samples))
    # END SOLUTION
    plt.show()


explore(show_many_sets, seed=1, n=2, experiments=10000)

# %% [markdown]
# ## Task 4: The four curves against N
#
# Write `error_curves(fit, sizes, experiments, rng)`. For each $N$ in `sizes` it draws `experiments` new
# training sets of $N$ points and decomposes the error. It returns a DataFrame indexed by $N$, with the
# columns `e_in`, `e_out`, `bias2` and `variance`.
#
# Then write `show_curves(seed, experiments)`. Each model's panel shows the four curves against the $N$ in
# `SIZES`, with a legend; give both panels the same vertical range. The text panel gives the four numbers at
# the largest $N$.
#
# Find the $N$ at which the line overtakes the constant, and the level that each $E_\text{out}$ approaches.

# %%
SIZES = [2, 3, 4, 5, 7, 10, 15, 20, 30]


def error_curves(fit, sizes, experiments, rng):
    """A DataFrame of e_in, e_out, bias2 and variance, with one row for each N in sizes."""
    # BEGIN SOLUTION
    rows = [decompose(fit, [draw_sample(n, rng) for _ in range(experiments)]) for n in sizes]
    return pd.DataFrame(rows, index=sizes)
    # END SOLUTION


# BEGIN SOLUTION NO PROMPT
def plot_curves(ax, table, top):
    names = {
        "e_in": r"$E_\mathrm{in}$",
        "e_out": r"$E_\mathrm{out}$",
        "bias2": "Bias²",
        "variance": "Variance",
    }
    for column, name in names.items():
        ax.plot(table.index, table[column], "o-" if column.startswith("e_") else "--", ms=4, label=name)
    ax.set(xlabel="Training points N", ylabel="Mean squared error", ylim=(0, top))
    ax.legend(ncols=2, loc="upper right")


# END SOLUTION
def show_curves(seed, experiments):
    *model_axes, text_ax = three_panels()
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    tables = [error_curves(fit, SIZES, experiments, rng) for fit in [fit_constant, fit_line]]
    for ax, table in zip(model_axes, tables, strict=True):
        plot_curves(ax, table, top=1.05 * np.max(tables))
    write_numbers(text_ax, tables[0].iloc[-1], tables[1].iloc[-1])
    text_ax.set_title(f"At N = {SIZES[-1]}", loc="left")
    # END SOLUTION
    plt.show()


explore(show_curves, seed=1, experiments=500)

# %% [markdown]
# ## Task 5: Many noisy training sets
#
# Real labels are measured, not exact: $y = f(x) + \varepsilon$, where $\varepsilon$ is normal with mean 0 and
# **standard deviation** $\sigma$, called `noise` in the code. New labels are noisy too, and no model can
# predict their noise, so the error against them gains a third term:
#
# $$\mathbb{E}[E_\text{out}] = \text{bias}^2 + \text{variance} + \sigma^2$$
#
# Write
#
# - `draw_noisy_sample(n, noise, rng)`, like `draw_sample` but with independent noise on each label;
# - `decompose_noisy(fit, samples, noise, rng)`, which returns the same four keys as `decompose`. Bias² and
#   variance are still measured against $f$ and $\bar g$, and `e_in` against each set's own labels. `e_out`
#   is now measured against noisy labels on `GRID`, drawn afresh for each hypothesis;
# - `show_noisy_sets(seed, n, experiments, noise)`, the figure of task 3 for noisy training sets.
#
# Check the three-term identity in your text panel. Then slide `n` down to 2 and change the seed. Two noisy
# points that are close together give a line of almost any slope, so below $N = 4$ the line's variance is
# infinite and its estimate never settles.


# %%
def draw_noisy_sample(n, noise, rng):
    """A training set x, y of n points whose labels have noise of this standard deviation."""
    # BEGIN SOLUTION
    x, exact = draw_sample(n, rng)
    return x, exact + rng.normal(0, noise, n)
    # END SOLUTION


def decompose_noisy(fit, samples, noise, rng):
    """Like `decompose`, but with e_out measured against new noisy labels."""
    # BEGIN SOLUTION
    curves = np.array([predict(fit(x, y), GRID) for x, y in samples])
    new_labels = target(GRID) + rng.normal(0, noise, curves.shape)
    return decompose(fit, samples) | {"e_out": np.mean((curves - new_labels) ** 2)}
    # END SOLUTION


def show_noisy_sets(seed, n, experiments, noise):
    *model_axes, text_ax = three_panels()
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    samples = [draw_noisy_sample(n, noise, rng) for _ in range(experiments)]
    numbers = []
    for ax, fit in zip(model_axes, [fit_constant, fit_line], strict=True):
        plot_hypotheses(ax, fit, samples)
        numbers.append(decompose_noisy(fit, samples, noise, rng) | {"noise²": noise**2})
    write_numbers(text_ax, *numbers)
    # END SOLUTION
    plt.show()


explore(show_noisy_sets, seed=1, n=10, experiments=1000, noise=0.5)

# %% [markdown]
# ## Task 6: The four curves with noise
#
# Write `noisy_error_curves(fit, sizes, experiments, noise, rng)` and `show_noisy_curves(seed, experiments,
# noise)`, which repeat task 4 with noisy labels. Use `NOISY_SIZES`, which starts where the line's variance
# can be estimated. The text panel again gives the four numbers at the largest $N$.
#
# Move the noise slider, and watch which of the four curves stays where it was.

# %%
NOISY_SIZES = [5, 6, 7, 10, 15, 20, 30]


def noisy_error_curves(fit, sizes, experiments, noise, rng):
    """Like `error_curves`, but with noisy labels both in training and out of sample."""
    # BEGIN SOLUTION
    rows = []
    for n in sizes:
        noisy_sets = [draw_noisy_sample(n, noise, rng) for _ in range(experiments)]
        rows.append(decompose_noisy(fit, noisy_sets, noise, rng))
    return pd.DataFrame(rows, index=sizes)
    # END SOLUTION


def show_noisy_curves(seed, experiments, noise):
    *model_axes, text_ax = three_panels()
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    tables = [
        noisy_error_curves(fit, NOISY_SIZES, experiments, noise, rng) for fit in [fit_constant, fit_line]
    ]
    for ax, table in zip(model_axes, tables, strict=True):
        plot_curves(ax, table, top=1.3 * np.max(tables))
    write_numbers(text_ax, tables[0].iloc[-1], tables[1].iloc[-1])
    text_ax.set_title(f"At N = {NOISY_SIZES[-1]}", loc="left")
    # END SOLUTION
    plt.show()


explore(show_noisy_curves, seed=1, experiments=500, noise=0.5)

# %% [markdown]
# ## Task 7: Which model would you choose?
#
# In 4 to 7 sentences, with your own numbers: why does the better approximation lose at $N = 2$? From what $N$
# would you choose the line, and what has changed by then? Why is $E_\text{in}$ no guide to this choice?

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# At N = 2 the line has the smaller bias², 0.207 against the constant's 0.500, but it passes exactly through
# two random points and swings with them. Its variance is 1.692 against 0.248, so its expected E_out is 1.899
# against 0.748. Bias hardly changes with N, while variance falls quickly, and from N = 4 the line has the
# lower E_out, so that is where I would switch. By N = 30 both variances are below 0.02 and each error is
# close to its model's best approximation, at 0.518 and 0.213. E_in is no guide because it is measured on the
# points that chose the fit: the line contains the constant, so its E_in is never higher, and it is zero
# exactly where the line is at its worst. The model should match the amount of data as well as the target.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Task 8: What does noise change?
#
# In 4 to 7 sentences, with your own numbers at $\sigma = 0.5$: what does label noise do to bias², to variance
# and to $E_\text{out}$? Which part of the error can more data remove, which part needs another model, and
# which part can nothing remove?

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# Noise with mean zero leaves the average fit where it was, so bias² stays at 0.500 for the constant and 0.197
# for the line. It raises the variance, because each fit also follows the noise in its own labels: at N = 30
# the line's goes from 0.017 to 0.035. Against noisy labels E_out gains a further σ² = 0.25, so the line's
# rises from 0.213 to 0.478, which is close to 0.197 + 0.035 + 0.25. More data removes the variance, with or
# without noise. The bias needs a model that can bend, such as a cubic. No model and no amount of data removes
# σ²; only better measurements do.
# <!-- END SOLUTION -->
