# %% [markdown]
# # Logistic regression from scratch
#
# You will write a classifier in `logistic.py`, which lies beside this notebook, and use it here to tell
# which welds crack. Hand in both files. `autograder package` puts them in one zip.
#
# The first cell makes the notebook read `logistic.py` again each time that you save it.

# %%
# %load_ext autoreload
# %autoreload 2
import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

import logistic

table = pd.read_csv("data/from-scratch-welds.csv")
X, y = table[["current", "speed", "thickness"]].to_numpy(), table["cracked"].to_numpy()
table.head()

# %% [markdown]
# ## Task 1: The loss and its gradient
#
# Fill in `loss` and `gradient` in `logistic.py`. The cell below tries them on four points. If the gradient
# is right, a small step against it lowers the loss.

# %%
points, labels = np.array([[-2.0, 1], [-1, -1], [1, 0], [2, 1]]), np.array([0, 0, 1, 1])
start = np.zeros(2)
moved = start - 0.1 * logistic.gradient(start, points, labels, 0.1)
print("Before:", logistic.loss(start, points, labels, 0.1))
print("After: ", logistic.loss(moved, points, labels, 0.1))

# %% [markdown]
# ## Task 2: The classifier
#
# Fill in `fit` and `predict_proba` of `LogisticClassifier`, as their docstrings say.

# %%
print(logistic.LogisticClassifier().fit(points, labels).predict_proba(points))

# %% [markdown]
# ## Task 3: Train and test
#
# Gradient descent needs the features on one scale. Standardise them with the mean and spread of the training
# rows alone. Fit a `LogisticClassifier` with its default settings, and store its `predictions` for the test
# rows and their `accuracy`.

# %%
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)
# BEGIN SOLUTION
scaler = StandardScaler().fit(X_train)
model = logistic.LogisticClassifier().fit(scaler.transform(X_train), y_train)
predictions = model.predict(scaler.transform(X_test))
accuracy = np.mean(predictions == y_test)
# END SOLUTION
print("Test accuracy:", accuracy)
