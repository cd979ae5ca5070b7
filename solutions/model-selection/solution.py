# %% [markdown]
# # Model selection: choose, explain, then test
#
# A drug that will not dissolve cannot be absorbed, so chemists screen compounds for solubility long before
# they make them. You will predict it from five descriptors that can be read off a molecule's structure, with
# Delaney's ESOL data: 1,128 compounds, each with its measured solubility as log S (log10 of mol/L). An error
# of 1 is a factor of ten.
#
# Fitting a model takes one line. The hard part is to say how good it is after you have tried several, since
# the best score of many is partly luck. So you will keep three questions apart:
#
# | Question | Answered by | Task |
# |---|---|---|
# | Which model and settings? | Inner cross-validation | 2, 6 |
# | How well does that way of choosing work? | Outer cross-validation | 3, 4 |
# | How good is the one model that you would ship? | The test rows, once | 7 |
#
# ## Rules of the lab
#
# Your notebook is run again from the top, and what the code does is graded along with its results. Breaking a
# rule costs half of the task in which it is first broken.
#
# 1. **Split cleanly.** Each compound is a development row or a test row, never both.
# 2. **No leakage.** Whatever is learned from data, even a column's mean for scaling, is learned from the
#    training rows of that fit alone. Keep the scaler inside the pipeline.
# 3. **Ten configurations.** Task 2 lists them. Any other model or setting that you fit on this data, in a
#    search or in a loop, is over the budget. The mean baseline is free.
# 4. **Test once.** No model predicts the test rows before task 7, and then only one, beside the baseline.
# 5. **Plot your own results,** and label the axes.
#
# Use **42** for every seed, and the names given in `code font`. The check after each task looks at names and
# shapes; the graded checks go further.
#
# **What to hand in:** this notebook, with tasks 1 to 7 done (80 points) and task 8 answered (20 points).
# Task 9 is optional. Restart the kernel and run all cells before you submit. That takes under a minute.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, cross_validate, train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

# scikit-learn maximises every score, so it reports the RMSE with a minus sign.
SCORING = "neg_root_mean_squared_error"
TARGET = "measured log solubility in mols per litre"

print(f"scikit-learn {sklearn.__version__}, NumPy {np.__version__}, pandas {pd.__version__}")
esol = pd.read_csv("data/esol.csv")
esol.head()

# %% [markdown]
# ## Task 1: Set the test rows aside
#
# *10 points.* The test rows are worth something only while no decision depends on them, so split first.
#
# - `features`: a list of the five column names `Molecular Weight`, `Number of H-Bond Donors`,
#   `Number of Rings`, `Number of Rotatable Bonds` and `Polar Surface Area`, in that order. Leave out the
#   column of ESOL's own predictions: it comes from a model that was fitted to these very measurements.
# - `X`: those columns, unscaled. `y`: the measured solubility.
# - `X_dev`, `X_test`, `y_dev`, `y_test`: an 80/20 split by `train_test_split`, seed 42.
#
# You should get 902 development rows and 226 test rows. Some compounds, such as isomers, agree in all five
# descriptors. They are different compounds, so keep them all.

# %%
features = [
    # BEGIN SOLUTION
    "Molecular Weight",
    "Number of H-Bond Donors",
    "Number of Rings",
    "Number of Rotatable Bonds",
    "Polar Surface Area",
    # END SOLUTION
]
X = esol[features]  # SOLUTION
y = esol[TARGET]  # SOLUTION
X_dev, X_test, y_dev, y_test = train_test_split(X, y, test_size=0.2, random_state=42)  # SOLUTION
print(f"{len(X_dev)} development rows, {len(X_test)} test rows")

# %% [markdown]
# ## Task 2: Declare the search
#
# *12 points.* Write down everything that you will try before you see a score. The model family is a setting
# like any other, so one search chooses among all ten configurations:
#
# | Family | Scaled? | Fixed settings | Searched |
# |---|---|---|---|
# | `Ridge` | yes | | `alpha` 1, 100 |
# | `RandomForestRegressor` | no | 60 trees, `max_features=0.8`, seed 42 | `min_samples_leaf` 2, 8 |
# | `HistGradientBoostingRegressor` | no | see below | `learning_rate` 0.05, 0.1 |
# | `SVR` | yes | | `C` 1, 10 and `gamma` 0.03, 0.3 |
#
# Boosting takes `max_iter=80`, `max_leaf_nodes=15`, `early_stopping=False` and seed 42. Ridge's penalty and
# SVR's distances depend on the units of each column, so they need scaling. A tree's splits do not.
#
# - `pipeline`: a `Pipeline` with two steps, named `scale` and `model`. The search replaces what they hold.
# - `grids`: a list of four dictionaries, one a family. A grid can replace a whole step, as in
#   `{"scale": ["passthrough"], "model": [some_model], "model__some_setting": [1, 2]}`.
# - `inner`, `outer`: each a shuffled `KFold` with 3 folds, seed 42.
# - `outer_splits`: the list of `outer`'s three (training, validation) pairs of positions in `X_dev`. Tasks 3
#   to 5 all use these same folds.
# - `search`: a `GridSearchCV` of `pipeline` over `grids`, with the `inner` folds and `SCORING`. Do not fit it
#   yet.

# %%
# BEGIN SOLUTION NO PROMPT
forest = RandomForestRegressor(n_estimators=60, max_features=0.8, random_state=42)
boosting = HistGradientBoostingRegressor(
    max_iter=80, max_leaf_nodes=15, early_stopping=False, random_state=42
)
# END SOLUTION
pipeline = Pipeline([("scale", StandardScaler()), ("model", Ridge())])  # SOLUTION
grids = [
    # BEGIN SOLUTION
    {"scale": [StandardScaler()], "model": [Ridge()], "model__alpha": [1, 100]},
    {"scale": ["passthrough"], "model": [forest], "model__min_samples_leaf": [2, 8]},
    {"scale": ["passthrough"], "model": [boosting], "model__learning_rate": [0.05, 0.1]},
    {"scale": [StandardScaler()], "model": [SVR()], "model__C": [1, 10], "model__gamma": [0.03, 0.3]},
    # END SOLUTION
]
inner = KFold(n_splits=3, shuffle=True, random_state=42)  # SOLUTION
outer = KFold(n_splits=3, shuffle=True, random_state=42)  # SOLUTION
outer_splits = list(outer.split(X_dev))  # SOLUTION
search = GridSearchCV(pipeline, grids, scoring=SCORING, cv=inner)  # SOLUTION

# %% [markdown]
# ## Task 3: Cross-validate the whole search
#
# *14 points.* A search's best score was used to pick the winner, so it tends to flatter the winner. Nested
# cross-validation repeats the entire search inside each outer fold's training rows, and scores that fold's
# winner on rows that the search never saw.
#
# - `nested`: the result of `cross_validate` for `search` on the development rows, with `outer_splits`,
#   `SCORING` and `return_estimator=True`. A loop of your own is fine if it builds a dictionary with the same
#   `"test_score"` and `"estimator"` entries. (Here "test" is scikit-learn's word for a fold's validation
#   rows. `X_test` stays shut.)
# - `outer_results`: a DataFrame with a row for each outer fold, in order, and these columns:
#
# | Column | Holds |
# |---|---|
# | `fold` | 1, 2, 3 |
# | `outer RMSE` | The winner's RMSE on the fold's validation rows, as a positive number |
# | `selected inner RMSE` | The winner's mean RMSE in the inner folds, from `best_score_`, also positive |
# | `selected family` | The class name of the winner's `model` step, such as `Ridge` |
#
# The folds need not agree on a family. You are measuring a procedure, and that is part of its behaviour.
# Nor need the inner RMSE come out lower: the inner models train on a third fewer rows, and with only ten
# configurations that handicap can outweigh the luck of being picked.

# %%
# BEGIN SOLUTION
nested = cross_validate(search, X_dev, y_dev, cv=outer_splits, scoring=SCORING, return_estimator=True)
outer_results = pd.DataFrame(
    {
        "fold": [1, 2, 3],
        "outer RMSE": -nested["test_score"],
        "selected inner RMSE": [-fitted.best_score_ for fitted in nested["estimator"]],
        "selected family": [type(fitted.best_estimator_["model"]).__name__ for fitted in nested["estimator"]],
    }
)
# END SOLUTION
outer_results.round(3)

# %% [markdown]
# ## Task 4: Compare with doing nothing
#
# *8 points.* An RMSE means little until you know what a model with no inputs would score. Cross-validate a
# `DummyRegressor`, which predicts the mean of its training rows, on the same `outer_splits`.
#
# - Add its three RMSEs to `outer_results`, as the column `baseline RMSE`.
# - `summary`: a DataFrame with the rows `mean` and `std` and the columns `outer RMSE` and `baseline RMSE`.
#   Use the sample standard deviation, as pandas does.
#
# The folds share training rows, so that standard deviation describes their spread. It is not a confidence
# interval.

# %%
# BEGIN SOLUTION
baseline_scores = cross_val_score(DummyRegressor(), X_dev, y_dev, cv=outer_splits, scoring=SCORING)
outer_results["baseline RMSE"] = -baseline_scores
# END SOLUTION
summary = outer_results[["outer RMSE", "baseline RMSE"]].agg(["mean", "std"])  # SOLUTION
summary.round(3)

# %% [markdown]
# ## Task 5: Ask what the model relies on
#
# *12 points.* Shuffle one column, and see how far the error rises. Done on training rows this rewards
# memorising, and done on the test rows it opens them early. Fold 1 has what you need: a fitted winner, and
# validation rows that it has not seen.
#
# - `importance`: the result of `permutation_importance` for the first outer fold's winner on that fold's
#   validation rows, with `SCORING`, 10 repeats and seed 42.
# - Draw `importance.importances_mean` as a **bar chart**, with a named bar for each descriptor. Label the
#   value axis with the quantity and its unit.
#
# Read it with care. It says what this model leans on, which is not what makes a compound dissolve, and
# correlated descriptors can stand in for each other.

# %%
# BEGIN SOLUTION
fold_winner = nested["estimator"][0].best_estimator_
held_out = outer_splits[0][1]
X_held, y_held = X_dev.iloc[held_out], y_dev.iloc[held_out]
importance = permutation_importance(
    fold_winner, X_held, y_held, scoring=SCORING, n_repeats=10, random_state=42
)
print(pd.Series(importance.importances_mean, index=features).round(3).to_string())

fig, ax = plt.subplots(figsize=(7, 3.2), layout="constrained")
ax.barh(features, importance.importances_mean, xerr=importance.importances_std)
ax.set_xlabel("Rise in validation RMSE when shuffled (log S)")
ax.set_title("What the winner of fold 1 relies on")
plt.show()
# END SOLUTION

# %% [markdown]
# ## Task 6: Choose, and freeze
#
# *10 points.* Nested cross-validation left you with three winners, each fitted on two thirds of the
# development rows. Do not pick the one with the best outer score: that would turn the outer folds into one
# more search. Run the procedure that you measured one last time, on all the development rows.
#
# - `final_search`: a fresh copy of `search` (see `clone`), fitted on `X_dev` and `y_dev`.
# - `best_model`: its refitted winner, the whole pipeline.
# - `selected_family`: the class name of that winner's `model` step, as a string.
#
# From here on the model is frozen.

# %%
final_search = clone(search).fit(X_dev, y_dev)  # SOLUTION
best_model = final_search.best_estimator_  # SOLUTION
selected_family = type(best_model["model"]).__name__  # SOLUTION
print(f"{selected_family}, inner RMSE {-final_search.best_score_:.3f}")
print(best_model)

# %% [markdown]
# ## Task 7: Open the test rows
#
# *14 points.* Whatever comes out now is your result. If you went back and changed the model, the test rows
# would have become validation rows, and you have no others.
#
# - `baseline`: a `DummyRegressor` fitted on the development rows.
# - `pred_test`: the predictions of `best_model` for `X_test`.
# - `test_results`: a DataFrame with the rows `frozen candidate` and `mean baseline`, and the columns `MAE`,
#   `RMSE` and `R2`, all on the test rows.
# - Draw a **parity plot**: `pred_test` against `y_test` as points, with the line y = x and both axes
#   labelled. Look at where the points leave the line.

# %%
baseline = DummyRegressor().fit(X_dev, y_dev)  # SOLUTION
pred_test = best_model.predict(X_test)  # SOLUTION
# BEGIN SOLUTION
predictions = {"frozen candidate": pred_test, "mean baseline": baseline.predict(X_test)}
metrics = {"MAE": mean_absolute_error, "RMSE": root_mean_squared_error, "R2": r2_score}
test_results = pd.DataFrame(
    [[metric(y_test, predicted) for metric in metrics.values()] for predicted in predictions.values()],
    index=list(predictions),
    columns=list(metrics),
)

fig, ax = plt.subplots(figsize=(5, 5), layout="constrained")
ax.scatter(y_test, pred_test, s=16, alpha=0.6)
ax.plot([-10, 2], [-10, 2], "k--", linewidth=1)
ax.set(xlabel="Measured log S", ylabel="Predicted log S", title="The frozen model on the test rows")
plt.show()
# END SOLUTION
test_results.round(3)

# %% [markdown]
# ## Task 8: Make a recommendation
#
# *20 points.* A colleague wants to screen new compounds with your model. In 8 to 12 sentences, and with your
# own numbers:
#
# 1. Say what you would and would not use it for. Quote the outer RMSE with its spread, the test RMSE and the
#    baseline.
# 2. State the rule that selected the model, and what it selected.
# 3. Explain why the choice of family belongs in the inner loop.
# 4. Say what a random split cannot tell your colleague, and what you would check next.
# 5. Give the library versions and seeds that someone would need to repeat your work.

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# I would use this model to sort compounds into broad bands of solubility, but not in place of a measurement,
# since an error of 0.9 in log S is a factor of about eight. Nested cross-validation gave an outer RMSE of
# 0.881 (fold SD 0.030), against 2.079 (SD 0.080) for the mean. The frozen model then scored a test RMSE of
# 0.908 (MAE 0.634, R2 0.826) where the baseline scored 2.174, in line with the outer estimate. My rule was to
# take the lowest mean RMSE in three inner folds among ten configurations declared in advance. On all the
# development rows it selected a scaled SVR with C = 10 and gamma = 0.3, at an inner RMSE of 0.880. Boosting
# won one of the three outer folds, so I would not claim that SVR is the better family in general. Choosing a
# family is a decision made from scores like any other, and had I made it from the outer scores, they would
# have been the best of four tries and no longer a fair estimate. A random split puts close relatives of most
# test compounds among the training rows, so it says little about a new chemical series. I would next hold
# out whole scaffolds, and expect a larger error. I used scikit-learn 1.9.1, NumPy 2.4.6 and pandas 3.1.2,
# with seed 42 for the split, both sets of folds, the tree models and the permutations.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Task 9: The same method for a classifier (optional)
#
# *5 extra points. Skipping it costs nothing.* Repeat the procedure on scikit-learn's breast-cancer data (569
# tumours, 30 measurements). The classes are unequal, so stratify every split and score by
# `"balanced_accuracy"`. This task has a budget of its own, four configurations:
#
# | Pipeline | Searched |
# |---|---|
# | `StandardScaler`, `PCA` (seed 42), `LogisticRegression(max_iter=2000)` | `n_components` 5, 15 |
# | `RandomForestClassifier` alone, 60 trees, seed 42 | `min_samples_leaf` 2, 8 |
#
# PCA learns from data, so it too belongs inside the pipeline. Use a stratified 80/20 split, and a shuffled
# `StratifiedKFold` with 3 folds for both loops, all with seed 42. Leave the earlier tasks' names alone.
#
# - `cancer_outer`: the three outer balanced accuracies.
# - `cancer_search`: the search, fitted on all the development rows.
# - `cancer_test`: its balanced accuracy on the test rows.

# %%
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

# BEGIN SOLUTION
tumours, benign = load_breast_cancer(return_X_y=True)
tumours_dev, tumours_test, benign_dev, benign_test = train_test_split(
    tumours, benign, test_size=0.2, stratify=benign, random_state=42
)
classifier = Pipeline(
    [
        ("scale", StandardScaler()),
        ("reduce", PCA(random_state=42)),
        ("model", LogisticRegression(max_iter=2000)),
    ]
)
cancer_grids = [
    {"reduce__n_components": [5, 15]},
    {
        "scale": ["passthrough"],
        "reduce": ["passthrough"],
        "model": [RandomForestClassifier(n_estimators=60, random_state=42)],
        "model__min_samples_leaf": [2, 8],
    },
]
stratified = StratifiedKFold(n_splits=3, shuffle=True, random_state=42)
cancer_search = GridSearchCV(classifier, cancer_grids, scoring="balanced_accuracy", cv=stratified)
cancer_outer = cross_val_score(
    cancer_search, tumours_dev, benign_dev, scoring="balanced_accuracy", cv=stratified
)
cancer_search.fit(tumours_dev, benign_dev)
cancer_test = cancer_search.score(tumours_test, benign_test)
print(f"Outer balanced accuracy {cancer_outer.round(3)}, test {cancer_test:.3f}")
# END SOLUTION
