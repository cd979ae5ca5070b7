# %% [markdown]
# # Find the rare class
#
# About one pump in ten fails within a month. A model that always says "fine" is therefore right nine times
# in ten, and of no use. You will train one that finds the failures, and measure it by more than accuracy.
#
# The grader watches what your code does: test rows take no part in any fit, and one model sees them, from
# task 3 on.

# %%
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix, recall_score, roc_auc_score, roc_curve
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pd.read_csv("data/classifier-pumps.csv")
X, y = table[["hours", "vibration", "temperature", "pressure"]], table["failed"]
y.value_counts()

# %% [markdown]
# ## Task 1: Hold out test rows
#
# Split `X` and `y` into `X_train`, `X_test`, `y_train` and `y_test`. Hold out 30% of the rows, with
# `random_state=0`, and stratify, so that both parts have the same share of failures.

# %%
# BEGIN SOLUTION
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
# END SOLUTION

# %% [markdown]
# ## Task 2: Weight the classes
#
# Put a `StandardScaler` and a `LogisticRegression` in a pipeline called `model`, and fit it. Weight the
# classes so that the few failures count as much, in all, as the many sound pumps.

# %%
# BEGIN SOLUTION
model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
model.fit(X_train, y_train)
# END SOLUTION

# %% [markdown]
# ## Task 3: Draw the ROC curve
#
# Store each test row's probability of failure in `scores`. From them, work out the false and true positive
# rates, `fpr` and `tpr`, and the area under their curve, `auc`. Draw the curve with both axes labelled.

# %%
# BEGIN SOLUTION
scores = model.predict_proba(X_test)[:, 1]
fpr, tpr, _ = roc_curve(y_test, scores)
auc = roc_auc_score(y_test, scores)

plt.plot(fpr, tpr)
plt.xlabel("False positive rate")
plt.ylabel("True positive rate")
plt.show()
# END SOLUTION
print("AUC:", auc)

# %% [markdown]
# ## Task 4: Count the errors
#
# Call a pump failing if its score is above 0.5. Store the confusion matrix as `confusion`, with a row for
# each true class, and draw it. Store the share of the failures that you found as `recall`.

# %%
# BEGIN SOLUTION
predicted = (scores > 0.5).astype(int)
confusion = confusion_matrix(y_test, predicted)
recall = recall_score(y_test, predicted)

ConfusionMatrixDisplay(confusion, display_labels=["sound", "failed"]).plot()
plt.show()
# END SOLUTION
print("Recall:", recall)
