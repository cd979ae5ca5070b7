# %% [markdown]
# # Predict the rent of flats that you never see
#
# You have 300 flats with their rents, and 100 test flats without. The course staff hold those rents, and
# 200 further flats that you never get. Any model is allowed, if it learns from the training flats alone.
#
# Tasks 2 and 3 are scored by RMSE: nothing at 300 or more, full marks at 150 or less, and in proportion
# between. You see those scores once grades are published, so judge your model by cross-validation.

# %%
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

train = pd.read_csv("data/flats-train.csv")
test = pd.read_csv("data/flats-test.csv")
train.head()

# %% [markdown]
# ## Task 1: Set a baseline
#
# Store as `baseline_rmse` the RMSE on the training flats of predicting their mean rent for each of them.

# %%
baseline_rmse = np.sqrt(np.mean((train["rent"] - train["rent"].mean()) ** 2))  # SOLUTION
print("Baseline RMSE:", baseline_rmse)

# %% [markdown]
# ## Task 2: Build a model
#
# Fit a model, and write `predict_rent`. The grader calls it on the sealed flats. They come as a table with
# the columns of `test`, in which some ages are missing, and it must return one rent for each row.

# %%
# BEGIN SOLUTION
prepare = make_column_transformer(
    (FunctionTransformer(np.log), ["area", "distance"]),
    (SimpleImputer(), ["age", "rooms"]),
    (OneHotEncoder(drop="first"), ["district"]),
)
model = make_pipeline(prepare, LinearRegression())
model.fit(train.drop(columns="rent"), np.log(train["rent"]))
# END SOLUTION


def predict_rent(flats):
    # BEGIN SOLUTION
    return np.exp(model.predict(flats))
    # END SOLUTION


# %% [markdown]
# ## Task 3: Write your predictions
#
# Write the file `predictions.csv`, with the columns `id` and `rent` and a row for each flat in `test`. The
# grader runs your notebook and reads the file that it writes, so you need not hand the file in.

# %%
# BEGIN SOLUTION
submission = pd.DataFrame({"id": test["id"], "rent": predict_rent(test)})
submission.to_csv("predictions.csv", index=False)
# END SOLUTION
