# %% [markdown]
# # Bias, variance and tree ensembles
#
# A model can be wrong in two ways. It can be too stiff to follow the truth (bias), or so supple that it
# follows the noise of the sample that you happened to draw (variance). Forests attack the second by
# averaging deep trees, and boosting attacks the first by adding up small corrections. That is much of why
# they are the usual first choice for a small table of measurements.
#
# You will measure bias and variance where the truth is known (A), find out how noisy cross-validation itself
# is (B), and watch both ensembles as they grow (C). From task B on, the data are simulated tensile tests of
# structural steel, from Stefan Sandfeld's MDS-1: 350 pairs of strain and stress at 0 °C. Stress is in ksi
# (1 ksi is 6.9 MPa), so a mean squared error (MSE) is in ksi².
#
# ## Rules of the lab
#
# Your notebook is run again from the top, and what the code does is graded along with its results. Breaking a
# rule costs half of the task in which it is broken.
#
# 1. **Split cleanly.** In task C each row is a training row or a held-out row, never both.
# 2. **No leakage.** No model is scored on rows that it was fitted on.
# 3. **Plot your own results,** on the scales asked for, and label the axes.
#
# Use the seeds that each task gives, and the names in `code font`. The check after each task looks at names
# and shapes; the graded checks go further.
#
# **What to hand in:** this notebook with its outputs, with tasks A to C done (80 points) and task D answered
# (20 points). Tasks E and F are optional. Restart the kernel and run all cells before you submit, and allow
# for it: **task B takes about four minutes.**

# %%
import importlib.util
import time

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import mean_squared_error, root_mean_squared_error
from sklearn.model_selection import KFold, LeaveOneGroupOut, LeaveOneOut, cross_val_score
from xgboost import XGBRegressor

tensile = pd.read_csv("data/tensile.csv")
cold = tensile[tensile["temperature"] == 0]
X = cold[["strain"]].to_numpy()
y = cold["stress"].to_numpy()

fig, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
ax.scatter(X, y, s=8)
ax.set(xlabel="Strain", ylabel="Stress (ksi)", title="Steel at 0 °C: elastic, then yielding")
plt.show()

# %% [markdown]
# ## Task A: Take the error apart
#
# *28 points.* Let $y = f(x) + \varepsilon$, with $f(x) = \sin 2\pi x$ and noise of standard deviation
# $\sigma = 0.3$. A model $\hat f$ depends on its training set. Averaged over training sets and noise, its
# squared error at $x$ is
#
# $$\underbrace{(\mathbb{E}[\hat f(x)] - f(x))^2}_{\text{bias}^2}
# + \underbrace{\mathbb{E}[(\hat f(x) - \mathbb{E}[\hat f(x)])^2]}_{\text{variance}}
# + \underbrace{\sigma^2}_{\text{noise}}.$$
#
# With real data you have one training set and no $f$. Here you have as many as you like.
#
# - `decompose(predictions, truth)`: takes an array with a row for each training set and a column for each
#   point, and the true values at those points. It returns two arrays, bias² and variance at each point. Take
#   the expectations as plain means over the rows, so divide by their number. It will be tried on other
#   inputs.
# - `predictions`: a dictionary from each degree in `DEGREES` to a 50 × 200 array. Going through the degrees
#   in order, draw 50 fresh training sets for each with `draw_training_set(rng)`, fit a least-squares
#   polynomial to each set (`np.polyfit` will do), and predict on `GRID`.
# - `parts`: a dictionary from each degree to a DataFrame with a row for each grid point and the columns
#   `bias2`, `variance`, `noise` and `total`. Print the mean of each column for each degree.
# - Draw **three panels**, one a degree, each with those four curves against x, both axes labelled, and a
#   legend. A logarithmic y axis helps.
#
# Fifty sets give rough estimates. The mean prediction still carries a fiftieth of the variance, which shows
# up as bias² wherever the variance is huge.

# %%
DEGREES = [1, 3, 9]
NOISE_SD = 0.3
GRID = np.linspace(0, 1, 200)
rng = np.random.default_rng(0)


def true_curve(x):
    return np.sin(2 * np.pi * x)


def draw_training_set(rng):
    x = rng.uniform(0, 1, 25)
    return x, true_curve(x) + rng.normal(0, NOISE_SD, 25)


def decompose(predictions, truth):
    # BEGIN SOLUTION
    bias2 = (predictions.mean(axis=0) - truth) ** 2
    return bias2, predictions.var(axis=0)
    # END SOLUTION


# BEGIN SOLUTION
predictions, parts = {}, {}
for degree in DEGREES:
    fits = [np.polyfit(*draw_training_set(rng), degree) for _ in range(50)]
    predictions[degree] = np.array([np.polyval(coefficients, GRID) for coefficients in fits])
    bias2, variance = decompose(predictions[degree], true_curve(GRID))
    parts[degree] = pd.DataFrame({"bias2": bias2, "variance": variance, "noise": NOISE_SD**2})
    parts[degree]["total"] = parts[degree].sum(axis=1)
print(pd.DataFrame({f"degree {degree}": table.mean() for degree, table in parts.items()}).T.round(3))

fig, axes = plt.subplots(1, 3, figsize=(12, 4), sharey=True, layout="constrained")
for ax, (degree, table) in zip(axes, parts.items(), strict=True):
    ax.plot(GRID, table["bias2"], label="Bias²")
    ax.plot(GRID, table["variance"], label="Variance")
    ax.plot(GRID, table["noise"], color="grey", linestyle=":", label="Noise")
    ax.plot(GRID, table["total"], color="black", label="Sum")
    ax.set(xlabel="x", ylabel="Squared error", title=f"Degree {degree}", yscale="log", ylim=(1e-4, 1e4))
    ax.legend(loc="upper center", ncols=2)
plt.show()
# END SOLUTION

# %% [markdown]
# ## Task B: How noisy is cross-validation?
#
# *24 points.* A cross-validated error is an estimate: shuffle the rows again and it changes. If two models
# differ by less than that, you have learned nothing about which is better. Measure it for a
# `RandomForestRegressor` with 50 trees, `max_depth=4` and seed 0.
#
# For each s from 0 to 9, reorder `X` and `y` by `np.random.default_rng(s).permutation(350)`. Cross-validate
# the forest on the reordered rows with K = 5, 10 and 350 consecutive folds (the last is leave-one-out), and
# take the mean of the folds' MSEs.
#
# - `cv_mse`: a DataFrame of those errors, with a row for each shuffle, in order, and the columns `5`, `10`
#   and `350`, as integers. Ten shuffles are the least; a few more, from s = 10 on, are fine.
# - `cv_summary`: a DataFrame with a row for each K, and the columns `K`, `mean` and `sd`: the mean and the
#   standard deviation across shuffles, as `np.std` gives it.
# - Draw **one panel** of `sd` against `K`, with both axes labelled.
#
# That is 3,650 forests, so get it working without K = 350 first. Leave-one-out has the same folds in every
# shuffle, yet its SD will not be zero: the forest draws its bootstrap samples by position. And a small SD
# across shuffles does not mean that 350 *other* measurements would give the same error.

# %%
# BEGIN SOLUTION
forest = RandomForestRegressor(n_estimators=50, max_depth=4, random_state=0)
splitters = {5: KFold(5), 10: KFold(10), 350: LeaveOneOut()}


def cv_error(order, splitter):
    return -cross_val_score(forest, X[order], y[order], cv=splitter, scoring="neg_mean_squared_error").mean()


orders = [np.random.default_rng(s).permutation(len(y)) for s in range(10)]
cv_mse = pd.DataFrame({k: [cv_error(order, folds) for order in orders] for k, folds in splitters.items()})
cv_summary = pd.DataFrame({"mean": cv_mse.mean(), "sd": cv_mse.std(ddof=0)}).reset_index(names="K")

fig, ax = plt.subplots(figsize=(6, 3.8), layout="constrained")
ax.plot(cv_summary["K"], cv_summary["sd"], "o-")
ax.set(xscale="log", ylim=(0, None), title="More folds, less dependence on the shuffle")
ax.set(xlabel="Number of folds, K", ylabel="SD of the CV error across shuffles (ksi²)")
ax.set_xticks([5, 10, 350], ["5", "10", "350\n(leave-one-out)"])
plt.show()
# END SOLUTION
cv_summary.round(3)

# %% [markdown]
# ## Task C: Grow a forest, and boost
#
# *28 points.* Both ensembles get bigger by adding trees, but a forest's new tree is one more vote, while
# boosting's new tree is fitted to what is still unexplained. In the end that is noise.
#
# - `X_train`, `X_test`, `y_train`, `y_test`: reorder the rows by `np.random.default_rng(1).permutation(350)`.
#   The first 280 are for training, and the last 70 are held out.
# - `forest_mse`: a DataFrame of held-out MSEs for `RandomForestRegressor` with seed 0. Its index is `TREES`,
#   the number of trees, and its columns are `DEPTHS`, the `max_depth`.
# - `xgb_mse`: the same for `XGBRegressor`, with `learning_rate=0.1`, `tree_method="hist"` and seed 0.
# - Draw **two panels**, one for each ensemble, of MSE against the number of trees. Use a logarithmic x axis,
#   a curve for each depth, labelled axes and a legend.
#
# This sweep reads the held-out rows 36 times, on purpose, to show the shape of the curves. So its lowest
# point is not a fair estimate for the model that reached it. To choose and report a model, you would need
# rows that the sweep never saw.

# %%
TREES = [1, 5, 10, 50, 100, 500]
DEPTHS = [2, 4, 8]

# BEGIN SOLUTION
shuffled = np.random.default_rng(1).permutation(len(y))
train_rows, test_rows = shuffled[:280], shuffled[280:]
X_train, X_test, y_train, y_test = X[train_rows], X[test_rows], y[train_rows], y[test_rows]


def sweep(ensemble, **settings):
    table = pd.DataFrame(index=TREES, columns=DEPTHS, dtype=float)
    for depth in DEPTHS:
        for trees in TREES:
            model = ensemble(n_estimators=trees, max_depth=depth, random_state=0, **settings)
            model.fit(X_train, y_train)
            table.loc[trees, depth] = mean_squared_error(y_test, model.predict(X_test))
    return table


forest_mse = sweep(RandomForestRegressor)
xgb_mse = sweep(XGBRegressor, learning_rate=0.1, tree_method="hist")

fig, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for ax, title, table in zip(axes, ["Random forest", "XGBoost"], [forest_mse, xgb_mse], strict=True):
    for depth in DEPTHS:
        ax.plot(TREES, table[depth], "o-", label=f"Depth {depth}")
    ax.set(xscale="log", yscale="log", xlabel="Number of trees", ylabel="Held-out MSE (ksi²)", title=title)
    ax.set_yticks([10, 20, 50, 100, 200], ["10", "20", "50", "100", "200"])
    ax.legend()
    print(f"{title}, by trees and depth\n{table.round(1)}\n")
plt.show()
# END SOLUTION

# %% [markdown]
# ## Task D: Why ensembles, and when not?
#
# *20 points.* In 5 to 8 sentences, explain why tree ensembles so often win on small tables, and why images
# reverse that in favour of neural networks. Use the words bias and variance, say what averaging and boosting
# each do to them, and support your answer with at least two of your own numbers from tasks A to C.

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# On a small table a flexible model's error is mostly variance, as task A showed when the mean variance rose
# from 0.020 at degree 3 to 16.465 at degree 9. A forest averages many trees that err differently, which cuts
# variance and leaves bias alone: at depth 8 my MSE fell from 12.2 with one tree to 9.6 with 500, while at
# depth 2 it stayed near 16. Boosting adds trees that correct what is left, which cuts bias, so even depth 2
# reached 8.3, but at depth 8 it went on to fit noise and rose from 8.9 at 50 trees to 11.6 at 500. Trees
# also suit tables, where each column means something alone and a threshold on it, like the yield point here,
# is a useful question that needs no scaling. A single pixel means almost nothing, and moving an object
# changes all of them, so splits on pixels have a high bias that averaging cannot remove. A convolutional
# network builds in locality and shared weights, and learns its own features. Large image collections, or
# pretraining on them, then keep its variance in check.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Task E: A pretrained model for tables (optional)
#
# *5 extra points. Skipping it costs nothing.* TabPFN is a transformer that was trained on millions of
# synthetic tables. It takes your training rows as input and predicts with no further training. Does it beat
# boosting here? Install `tabpfn` to find out; its first use downloads a checkpoint, for which its makers may
# ask you to accept a licence. Without the package, the cell says so and the notebook runs on.
#
# Complete `evaluate`, which fits a model on task C's training rows and returns a dictionary of:
#
# - `RMSE` on the held-out rows;
# - `low` and `high`, a 95% percentile interval for it, from 1,000 bootstrap resamples of those rows. Start a
#   new `np.random.default_rng(0)` in each call, so that both models meet the same resamples;
# - `seconds`, the time to fit and predict.
#
# Then reflect in 3 to 5 sentences: can 70 rows tell the two apart, and is any gain worth the time? The grader
# has no network, so a person marks this task from **the output saved in your notebook**.


# %%
def evaluate(model):
    # BEGIN SOLUTION
    start = time.perf_counter()
    predicted = model.fit(X_train, y_train).predict(X_test)
    seconds = time.perf_counter() - start
    resamples = np.random.default_rng(0).integers(len(y_test), size=(1000, len(y_test)))
    resampled_rmse = np.sqrt(((predicted - y_test) ** 2)[resamples].mean(axis=1))
    low, high = np.percentile(resampled_rmse, [2.5, 97.5])
    return {"RMSE": root_mean_squared_error(y_test, predicted), "low": low, "high": high, "seconds": seconds}
    # END SOLUTION


rivals = {"XGBoost": XGBRegressor(n_estimators=200, max_depth=4, learning_rate=0.05, random_state=0)}
if importlib.util.find_spec("tabpfn") is None:
    print("Skipped TabPFN: the tabpfn package is not installed.")
else:
    from tabpfn import TabPFNRegressor

    rivals["TabPFN"] = TabPFNRegressor(random_state=0)
pd.DataFrame([evaluate(model) for model in rivals.values()], index=list(rivals)).round(2)

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# XGBoost reached an RMSE of 2.86 ksi, with a 95% interval from 2.19 to 3.53, in a fraction of a second.
# TabPFN was not installed for this run, so there is no figure for it here. That interval is wide because
# there are only 70 rows, so a small gain would need a bootstrap of the paired differences to be believed.
# With one input, and much of the error being noise that no model can remove, I would expect little gain for
# the extra time.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Task F: When the data move (optional)
#
# *5 extra points. Skipping it costs nothing.* Every error so far assumed that new rows resemble the old
# ones. `tensile` also holds tests at 400 and 600 °C, where steel is softer. Use task B's forest (50 trees,
# `max_depth=4`, seed 0) throughout.
#
# - `shift_rmse`: a dictionary from `400` and `600` to the RMSE at that temperature of a forest fitted on all
#   the 0 °C rows, with strain as its only input.
# - `fold_rmse`: now use all 1,050 rows, with the inputs `strain` and `temperature`, in that order. A
#   dictionary of the mean RMSE over the folds: under `"random"` for a shuffled `KFold` with 5 folds and seed
#   0, and under `"by temperature"` for folds that each hold out one temperature (`LeaveOneGroupOut`).
#
# Which of the two would have warned you about a temperature that you have not tested?

# %%
# BEGIN SOLUTION
shift_forest = RandomForestRegressor(n_estimators=50, max_depth=4, random_state=0).fit(X, y)
shift_rmse = {}
for temperature in (400, 600):
    hot = tensile[tensile["temperature"] == temperature]
    hot_predicted = shift_forest.predict(hot[["strain"]].to_numpy())
    shift_rmse[temperature] = root_mean_squared_error(hot["stress"], hot_predicted)

inputs, stress = tensile[["strain", "temperature"]], tensile["stress"]
schemes = {
    "random": KFold(5, shuffle=True, random_state=0).split(inputs),
    "by temperature": LeaveOneGroupOut().split(inputs, groups=tensile["temperature"]),
}
fold_rmse = {}
for name, folds in schemes.items():
    scores = cross_val_score(shift_forest, inputs, stress, cv=folds, scoring="neg_root_mean_squared_error")
    fold_rmse[name] = -scores.mean()
print(pd.Series(shift_rmse | fold_rmse, name="RMSE (ksi)").round(2))
# END SOLUTION
