# %% [markdown]
# # Grouped cross-validation: rows that are not independent
#
# An engineer who designs a concrete mix wants its strength without waiting weeks to crush a sample. You will
# predict compressive strength (MPa) from seven ingredients (kg/m³) and the sample's age (days), with the
# 1,030 laboratory results that I-Cheng Yeh collected in 1998.
#
# Those are not 1,030 independent experiments. A laboratory casts one mix and crushes samples of it at several
# ages, so the table holds only 427 mixes, 181 of them tested at more than one age. (The standard age is 28
# days, which accounts for 425 rows.) Split the rows at random, and a model is asked about a mix that it has
# already met at another age. The engineer's question is about a **new mix**. You will measure how far apart
# the two answers are, and whether they even favour the same model.
#
# ## Rules of the lab
#
# Your notebook is run again from the top, and what the code does is graded along with its results. Breaking a
# rule costs half of the task in which it is first broken.
#
# 1. **Split by mix.** Each row is a development row or a test row, and no mix is on both sides.
# 2. **No leakage.** Whatever is learned from data, even a column's mean for scaling, is learned from the
#    training rows of that fit alone. Keep the scaler inside the pipeline.
# 3. **At most ten configurations.** Task 2 uses five, since the mean is free. Task 5 does not count, because
#    its sweeps explain the models and choose nothing.
# 4. **Test once.** No model predicts the test rows before task 6, and then only one, beside the mean.
# 5. **Plot your own results,** and label the axes.
#
# Use seed **42** for the test split and **0** for everything else, and the names given in `code font`. The
# check after each task looks at names and shapes; the graded checks go further.
#
# **What to hand in:** this notebook, with tasks 1 to 6 done (80 points) and task 7 answered (20 points).
# Restart the kernel and run all cells before you submit. That takes well under a minute.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, KFold
from sklearn.model_selection import cross_val_score, learning_curve, validation_curve
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

# scikit-learn maximises every score, so it reports the RMSE with a minus sign.
SCORING = "neg_root_mean_squared_error"
INGREDIENTS = [
    "cement",
    "blast_furnace_slag",
    "fly_ash",
    "water",
    "superplasticizer",
    "coarse_aggregate",
    "fine_aggregate",
]

concrete = pd.read_csv("data/concrete.csv")
concrete.head()

# %% [markdown]
# ## Task 1: Hold out whole mixes
#
# *12 points.* The table has no column for the mix, so make one: two rows are the same mix when all seven
# ingredients agree. A few rows are exact repeats. Keep them, as grouping puts them on the same side anyway.
#
# - `groups`: a mix number for each row of `concrete`. pandas' `groupby` and `ngroup` will number them.
# - `X`: the seven ingredients and `age`, unscaled. `y`: `compressive_strength`.
# - `X_dev`, `X_test`, `y_dev`, `y_test`: hold out 20% of the **mixes**, with the first split of a
#   `GroupShuffleSplit`, seed 42. Keep `X_dev` and `X_test` as DataFrames.
# - `groups_dev`: the mix numbers of the development rows, in the order of `X_dev`.
#
# With `ngroup`'s default numbering you should get 838 development rows and 192 test rows.

# %%
groups = concrete.groupby(INGREDIENTS).ngroup()  # SOLUTION
X = concrete[[*INGREDIENTS, "age"]]  # SOLUTION
y = concrete["compressive_strength"]  # SOLUTION
# BEGIN SOLUTION
holdout = GroupShuffleSplit(n_splits=1, test_size=0.2, random_state=42)
dev_rows, test_rows = next(holdout.split(X, y, groups))
X_dev, X_test = X.iloc[dev_rows], X.iloc[test_rows]
y_dev, y_test = y.iloc[dev_rows], y.iloc[test_rows]
# END SOLUTION
groups_dev = groups.iloc[dev_rows]  # SOLUTION
print(f"{len(set(groups))} mixes; {len(X_dev)} development rows, {len(X_test)} test rows")

# %% [markdown]
# ## Task 2: Add what engineers know, and declare the models
#
# *14 points.* Concrete gains strength quickly at first and slowly later, roughly with the logarithm of its
# age. And the more water there is for each kilogram of cement, the weaker it sets (Abrams' law). A straight
# line can find neither fact in the raw columns, so hand it both.
#
# - `add_features(table)`: returns a **new** DataFrame with the columns of `table` and two more: `log_age`,
#   the natural logarithm of `age`, and `water_cement`, `water` divided by `cement`.
# - `models`: a dictionary of six unfitted models, under the keys below. Each takes the eight raw columns, so
#   where there are several steps, make a pipeline. `FunctionTransformer` turns your function into a step.
#
# | Key | Steps |
# |---|---|
# | `"mean"` | `DummyRegressor` |
# | `"line"` | `StandardScaler`, `LinearRegression` |
# | `"line + features"` | `add_features`, `StandardScaler`, `LinearRegression` |
# | `"tree"` | `DecisionTreeRegressor` with no limit on its depth, seed 0 |
# | `"MLP"` | `add_features`, `StandardScaler`, the `network` given below |
# | `"GP"` | `add_features`, `StandardScaler`, the Gaussian `process` given below |
#
# `add_features` looks at one row at a time and learns nothing. The scaler learns a mean and a standard
# deviation, and inside a pipeline it learns them again from each fold's training rows.

# %%
network = MLPRegressor(
    hidden_layer_sizes=(32,), learning_rate_init=0.05, tol=0.1, max_iter=1000, random_state=0
)
process = GaussianProcessRegressor(RBF(length_scale=2.0), alpha=0.05, optimizer=None, normalize_y=True)


def add_features(table):
    # BEGIN SOLUTION
    return table.assign(log_age=np.log(table["age"]), water_cement=table["water"] / table["cement"])
    # END SOLUTION


models = {
    # BEGIN SOLUTION
    "mean": DummyRegressor(),
    "line": make_pipeline(StandardScaler(), LinearRegression()),
    "line + features": make_pipeline(FunctionTransformer(add_features), StandardScaler(), LinearRegression()),
    "tree": DecisionTreeRegressor(random_state=0),
    "MLP": make_pipeline(FunctionTransformer(add_features), StandardScaler(), network),
    "GP": make_pipeline(FunctionTransformer(add_features), StandardScaler(), process),
    # END SOLUTION
}

# %% [markdown]
# ## Task 3: Compare them on random folds
#
# *12 points.* First do what most people would do, and ignore the mixes. Give every model the same folds, so
# that a difference between two models is not a difference between two draws.
#
# - `random_folds`: the list of the five (training, validation) pairs of positions in `X_dev` from a shuffled
#   `KFold`, seed 0.
# - `random_rmse`: a DataFrame of validation RMSEs in MPa, as positive numbers, with a row for each fold, in
#   order, and a column for each key of `models`.

# %%
random_folds = list(KFold(n_splits=5, shuffle=True, random_state=0).split(X_dev))  # SOLUTION


# BEGIN SOLUTION
def fold_rmse(model, folds):
    return -cross_val_score(model, X_dev, y_dev, cv=folds, scoring=SCORING)


random_rmse = pd.DataFrame({name: fold_rmse(model, random_folds) for name, model in models.items()})
# END SOLUTION
random_rmse.agg(["mean", "std"]).round(2)

# %% [markdown]
# ## Task 4: Compare them on new mixes
#
# *14 points.* Now keep each mix inside one fold, so that every validation row is a mix that the model has
# never seen. Before you run it, guess which models will suffer.
#
# - `grouped_folds`: the list of the five pairs from `GroupKFold`, on the development rows.
# - `grouped_rmse`: like `random_rmse`, for these folds.
# - `comparison`: a DataFrame with a row for each key of `models`, and the columns `random` and `grouped`,
#   which hold the mean RMSE over the folds.
# - Draw both columns in **one panel**, as bars or points, with a legend. Label the RMSE axis.
#
# `GroupKFold` may deal out mixes of equal size in another order on another machine, which can move the tree's
# RMSE by up to 1 MPa. You are graded on your own folds.

# %%
grouped_folds = list(GroupKFold(n_splits=5).split(X_dev, y_dev, groups_dev))  # SOLUTION
# BEGIN SOLUTION
grouped_rmse = pd.DataFrame({name: fold_rmse(model, grouped_folds) for name, model in models.items()})
comparison = pd.DataFrame({"random": random_rmse.mean(), "grouped": grouped_rmse.mean()})

fig, ax = plt.subplots(figsize=(7.5, 4), layout="constrained")
places = np.arange(len(comparison))
ax.bar(places - 0.2, comparison["random"], width=0.4, label="Random folds")
ax.bar(places + 0.2, comparison["grouped"], width=0.4, label="Folds by mix")
ax.set_xticks(places, comparison.index)
ax.set(ylabel="Validation RMSE (MPa)", title="The same models under two kinds of fold")
ax.legend()
plt.show()
# END SOLUTION
comparison.round(2)

# %% [markdown]
# ## Task 5: Tell bias from variance
#
# *16 points.* A model with high bias is poor even on its training rows, and more rows do not help. A model
# with high variance is far better on its training rows than on new ones, and more rows do help. Two kinds of
# curve tell them apart. Use `grouped_folds` throughout, and report each RMSE as its mean over the five folds.
#
# - `boosted_rmse`: the validation RMSE of `HistGradientBoostingRegressor`, with default settings and seed 0,
#   on the raw columns. It shows what a strong model reaches on this data. It is not a candidate for task 6.
# - `depth_curve`: the tree's validation curve. A DataFrame with a row for each `max_depth` in `DEPTHS`, and
#   the columns `depth`, `train` and `validation`.
# - `line_curve`, `tree_curve`: the learning curves of `models["line"]` and `models["tree"]`. DataFrames with
#   a row for each training size in `SIZES`, and the columns `rows`, `train` and `validation`. The table is
#   not in random order, so give `learning_curve` `shuffle=True` and seed 0.
# - Draw **three panels**: the validation curve, and the two learning curves. Each has the training and
#   validation RMSE as lines, a horizontal line at `boosted_rmse`, both axes labelled, and a legend.

# %%
DEPTHS = [1, 2, 3, 4, 6, 8, 10, 12, 16, 20]
SIZES = [50, 100, 200, 400, 600]

# BEGIN SOLUTION
boosted_rmse = fold_rmse(HistGradientBoostingRegressor(random_state=0), grouped_folds).mean()
by_mix = {"cv": grouped_folds, "scoring": SCORING}


def curve_table(name, steps, train, validation):
    return pd.DataFrame({name: steps, "train": -train.mean(axis=1), "validation": -validation.mean(axis=1)})


def learning_table(model):
    scores = learning_curve(model, X_dev, y_dev, train_sizes=SIZES, shuffle=True, random_state=0, **by_mix)
    return curve_table("rows", *scores)


depth_scores = validation_curve(
    models["tree"], X_dev, y_dev, param_name="max_depth", param_range=DEPTHS, **by_mix
)
depth_curve = curve_table("depth", DEPTHS, *depth_scores)
line_curve = learning_table(models["line"])
tree_curve = learning_table(models["tree"])

fig, axes = plt.subplots(1, 3, figsize=(12, 3.8), layout="constrained")
panels = [
    (depth_curve, "depth", "Maximum depth", "Tree: validation curve"),
    (line_curve, "rows", "Training rows", "Line: learning curve"),
    (tree_curve, "rows", "Training rows", "Tree: learning curve"),
]
for ax, (curve, step, label, title) in zip(axes, panels, strict=True):
    ax.plot(curve[step], curve["train"], "o-", label="Training")
    ax.plot(curve[step], curve["validation"], "o-", label="Validation")
    ax.axhline(boosted_rmse, color="grey", linestyle="--", label="Boosted trees")
    ax.set(xlabel=label, ylabel="RMSE (MPa)", title=title, ylim=(-0.5, 18))
    ax.legend()
plt.show()

print(f"Boosted trees: {boosted_rmse:.2f} MPa")
for curve, _, _, title in panels:
    print(f"\n{title}\n{curve.round(2).to_string(index=False)}")
# END SOLUTION

# %% [markdown]
# ## Task 6: Freeze the winner, and test it once
#
# *12 points.* Choose by the folds that ask the engineer's question. Then whatever the test rows say is your
# result: if you went back and chose again, they would have become validation rows.
#
# - `winner`: the key of the model with the lowest mean RMSE on the grouped folds.
# - `final_model`: a fresh copy of that model (see `clone`), fitted on all the development rows.
# - `pred_test`: its predictions for `X_test`. `test_rmse`: their RMSE.
# - `baseline_rmse`: the test RMSE of predicting the development rows' mean strength.

# %%
winner = comparison["grouped"].idxmin()  # SOLUTION
final_model = clone(models[winner]).fit(X_dev, y_dev)  # SOLUTION
pred_test = final_model.predict(X_test)  # SOLUTION
test_rmse = root_mean_squared_error(y_test, pred_test)  # SOLUTION
baseline_rmse = root_mean_squared_error(y_test, np.full(len(y_test), y_dev.mean()))  # SOLUTION
print(f"{winner}: test RMSE {test_rmse:.2f} MPa, against {baseline_rmse:.2f} MPa for the mean")

# %% [markdown]
# ## Task 7: Explain what you saw
#
# *20 points.* In 6 to 10 sentences, and with your own numbers:
#
# 1. Of the line and the tree, which has the bias? Point to the evidence in your curves.
# 2. Which has the variance, and what would help it?
# 3. Why do random folds flatter the tree, and hardly change the line?
# 4. What error would you quote to an engineer with a new mix, and why that one?

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# The line has the bias: at 600 rows its training and validation RMSE have met, at 10.37 and 10.63 MPa, far
# above the 6.05 of boosted trees, so more rows would not help it. Better features do, and bring it to 7.25.
# The tree has the variance, with a training RMSE of 1.18 against 8.30 on validation rows, and beyond depth 8
# only its training error keeps falling. Its learning curve is still going down, so more mixes would help, and
# so would averaging many trees. Under random folds most validation rows have the same mix, at another age,
# among the training rows, and a deep tree can look that mix up. That is why it scores 6.85 on random folds
# and 8.36 on new mixes, while the line, whose nine coefficients cannot remember a mix, stays at 10.62 and
# 10.63. The Gaussian process is flattered even more (4.85 against 6.88), so random folds would have picked
# it over the MLP, which wins on new mixes. I would quote about 6 MPa for a new mix, from the MLP's grouped
# RMSE of 6.46 and its test RMSE of 5.67, because only those were measured on mixes that it had never seen.
# <!-- END SOLUTION -->
