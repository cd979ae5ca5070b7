# %% [markdown]
# # Tune a model, then test it once
#
# A model is worth what it gets right on rows that it has never seen. You will set some rows aside,
# choose a model without them, and only then find out how good it is.
#
# The grader watches what your code does as well as what it ends with: test rows take no part in any
# fit, you try at most six settings, and one model sees the test rows, in task 3.

# %%
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pd.read_csv("data/houses.csv")
target = "price"
features = ["area", "rooms", "age", "distance"]
X, y = table[features], table[target]
table.head()

# %% [markdown]
# ## Task 1: Hold out test rows
#
# Split `X` and `y` into `X_train`, `X_test`, `y_train` and `y_test`. Hold out 25% of the rows, with
# `random_state=0`.

# %%
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)  # SOLUTION

# %% [markdown]
# ## Task 2: Choose the number of neighbours
#
# Nearest neighbours go by distance, so the features need one scale. Put a `StandardScaler` and a
# `KNeighborsRegressor` in a pipeline, which fits the scaler afresh in each fold.
#
# Compare 1, 3, 5 and 15 neighbours by RMSE on the training rows, with the `folds` below. Call the best
# pipeline, fitted on all training rows, `model`, and its mean RMSE over the folds `cv_rmse`.

# %%
folds = KFold(5, shuffle=True, random_state=0)
# BEGIN SOLUTION
pipeline = make_pipeline(StandardScaler(), KNeighborsRegressor())
grid = {"kneighborsregressor__n_neighbors": [1, 3, 5, 15]}
search = GridSearchCV(pipeline, grid, cv=folds, scoring="neg_root_mean_squared_error")
search.fit(X_train, y_train)
model = search.best_estimator_
cv_rmse = -search.best_score_
# END SOLUTION
print("Cross-validated RMSE:", cv_rmse)

# %% [markdown]
# ## Task 3: Test once
#
# Store your model's `predictions` for the test rows, and their RMSE as `test_rmse`. Draw a scatter plot
# of the predictions against the true values, with both axes labelled.

# %%
# BEGIN SOLUTION
predictions = model.predict(X_test)
test_rmse = root_mean_squared_error(y_test, predictions)

fig, ax = plt.subplots()
ax.scatter(y_test, predictions)
ax.axline((y_test.mean(), y_test.mean()), slope=1, color="grey")
ax.set(xlabel=f"True {target}", ylabel=f"Predicted {target}")
plt.show()
# END SOLUTION
print("Test RMSE:", test_rmse)

# %% [markdown]
# ## Task 4: Say what you found
#
# In three to five sentences: how large an error should someone expect on a new row, how does that compare
# with your cross-validated figure, and why did you not choose the number of neighbours on the test rows?
#
# <!-- BEGIN SOLUTION -->
# The test RMSE is the error to expect on a new row. It is near the cross-validated one, and some gap is
# natural with so few rows. Had the test rows picked the winner, its score on them would include its luck
# on them, and nothing would be left to give a fair estimate.
# <!-- END SOLUTION -->
