# %% [markdown]
# # Learning curves: train, validate, test
#
# A nanoindenter presses a diamond tip into a polished surface and reports two numbers for that spot:
# Young's modulus and hardness. You have 938 such indents from four copper-chromium samples, with 0, 25, 60
# and 100% chromium. **Can one indent tell you which sample it came from?**
#
# Only partly. The two composites are made of the same two metals, so an indent that lands on a copper grain
# looks much the same in either. That makes this a good problem on which to learn the method: when a model is
# only a little better than guessing, careless evaluation can invent all of its skill. You will train a small
# network in PyTorch, measure what more rows and more units buy, and give each row exactly one job:
#
# | Rows | Their job | How often you may use them |
# |---|---|---|
# | Training | Set the weights and the scaling | Freely |
# | Validation | Draw curves, compare models, choose settings | Freely, but never in a gradient step |
# | Test | Estimate how the chosen model will do on new indents | Once, with one model, in task 9 |
#
# **How it is graded.** Tasks 1 to 9 are code (80 points) and tasks 10 to 12 are written (20). The grader
# runs your notebook from the top and records which rows each model was trained on and asked about, so the
# method counts as well as the result. No points depend on reaching a high accuracy. Use the names given in
# `code font`, keep every seed at 42, and label both axes of every plot. A missing plot, or a row that
# does another's job, costs half of the task in which it happens.
#
# **What to hand in.** This notebook, after *Restart kernel and run all cells*. It runs in under a minute on
# a laptop, with no GPU.
#
# Data: Zhang, Bos, Sandfeld and Schwaiger (2023), *Unsupervised Learning of Nanoindentation Data to Infer
# Microstructural Details of Complex Materials*, with outliers removed, as distributed in `mdsdata`.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from matplotlib.colors import ListedColormap
from sklearn.neighbors import KNeighborsClassifier
from torch import nn
from torch.utils.data import DataLoader, Dataset, Subset, random_split

SEED = 42
CLASS_NAMES = ["0% Cr", "25% Cr", "60% Cr", "100% Cr"]
CLASS_COLOURS = ["#AA3377", "#E69F00", "#0072B2", "#009E73"]

indents = pd.read_csv("data/nanoindentation.csv")
indents.groupby("label").agg(["count", "mean", "std"]).round(2)

# %% [markdown]
# ## Task 1: A data set that torch can read
#
# PyTorch reads data through a `Dataset`: an object with a length that returns one example for each index.
# Complete `IndentDataset` so that it has
#
# - `X`, a `float32` tensor of 938 × 2 that holds `modulus` and then `hardness`, both in GPa and unscaled;
# - `y`, an `int64` tensor of the 938 labels, which is the type that the cross-entropy loss needs;
# - `__len__`, and a `__getitem__` that returns `X` and `y` at the index, as a pair.
#
# Then look before you model. Complete `plot_classes(ax, X, y)`, which scatters hardness against modulus with
# one colour a class, and adds axis labels and a legend. You will use it again under the decision boundaries.


# %%
class IndentDataset(Dataset):
    def __init__(self, table):
        self.X = torch.tensor(table[["modulus", "hardness"]].to_numpy(), dtype=torch.float32)  # SOLUTION
        self.y = torch.tensor(table["label"].to_numpy(), dtype=torch.int64)  # SOLUTION

    def __len__(self):
        return len(self.y)  # SOLUTION

    def __getitem__(self, index):
        return self.X[index], self.y[index]  # SOLUTION


def plot_classes(ax, X, y):
    """Scatter the rows of X on `ax`, coloured by their class y."""
    # BEGIN SOLUTION
    for label, (name, colour) in enumerate(zip(CLASS_NAMES, CLASS_COLOURS, strict=True)):
        ax.scatter(*X[y == label].T, s=14, color=colour, edgecolor="white", linewidth=0.3, label=name)
    ax.set(xlabel="Young's modulus (GPa)", ylabel="Hardness (GPa)")
    ax.legend(loc="upper left")
    # END SOLUTION


dataset = IndentDataset(indents)

fig, ax = plt.subplots(figsize=(6.5, 4.5), layout="constrained")
plot_classes(ax, dataset.X, dataset.y)
ax.set_title("938 indents in four samples")
plt.show()

# %% [markdown]
# The pure metals form two tight clusters of about 30 indents each. The composites spread between and over
# them, and over each other. No boundary can separate points that lie in the same place.
#
# ## Task 2: Three parts, a scale and a baseline
#
# 1. Use `random_split` with `generator=torch.Generator().manual_seed(SEED)` to divide `dataset` into
#    `train_set`, `val_set` and `test_set`, of 750, 93 and 95 rows in that order. Each is a `Subset`:
#    `train_set.indices` lists its rows, and `X, y = train_set[:]` fetches them all.
# 2. The modulus is about a hundred times the hardness, and would swamp it in any weighted sum or distance.
#    Write `standardise(X)`, which subtracts each column's mean and divides by its standard deviation. Take
#    both from the **training rows only**, whichever rows are passed in. Every model below gets its inputs
#    through this function; `dataset` itself stays in GPa.
# 3. An accuracy means nothing until you know what no skill scores. Set `majority_class` to the commonest
#    label among the training rows, and `baseline_accuracy` to the share of **validation** rows that have it.

# %%
# Make train_set, val_set and test_set.
# BEGIN SOLUTION
train_set, val_set, test_set = random_split(dataset, [750, 93, 95], torch.Generator().manual_seed(SEED))
X_train, y_train = train_set[:]
X_val, y_val = val_set[:]
mean, std = X_train.mean(dim=0), X_train.std(dim=0)
# END SOLUTION


def standardise(X):
    """Scale a tensor of rows in GPa with the statistics of the training rows."""
    return (X - mean) / std  # SOLUTION


majority_class = int(torch.bincount(y_train).argmax())  # SOLUTION
baseline_accuracy = (y_val == majority_class).float().mean().item()  # SOLUTION
print(f"Always answering {CLASS_NAMES[majority_class]} scores {baseline_accuracy:.3f} on the validation rows")

# %% [markdown]
# ## Task 3: The network
#
# Write `make_network(hidden)`, which returns a new, untrained network: a linear layer from the 2 inputs to
# `hidden` units, a ReLU, and a linear layer to 4 outputs. The outputs are raw scores (logits). Add no
# softmax, because the loss applies its own. Call `torch.manual_seed(SEED)` first, so that every run repeats.
#
# Create `network` with 32 hidden units, and count its weights and biases into `n_parameters`. Work the number
# out on paper too, and compare it with the number of training rows.


# %%
def make_network(hidden):
    """A new 2-hidden-4 ReLU network."""
    # BEGIN SOLUTION
    torch.manual_seed(SEED)
    return nn.Sequential(nn.Linear(2, hidden), nn.ReLU(), nn.Linear(hidden, 4))
    # END SOLUTION


network = make_network(32)  # SOLUTION
n_parameters = sum(parameter.numel() for parameter in network.parameters())  # SOLUTION
print(f"{n_parameters} parameters")

# %% [markdown]
# ## Task 4: The training loop
#
# Write two functions. In both, `rows` is a `Subset` of `dataset`, and inputs go through `standardise`.
#
# - `evaluate(model, rows)` returns two floats: the mean cross-entropy loss, and the accuracy as a share
#   between 0 and 1. It changes nothing, so compute it under `torch.no_grad()`.
# - `train(model, rows, epochs=100)` trains the model in place with Adam (learning rate 0.001) on shuffled
#   batches of 64. After each epoch it evaluates the model on `rows` and on `val_set`. It returns a DataFrame
#   with one row an epoch and the columns `train_loss`, `train_accuracy`, `val_loss` and `val_accuracy`.
#
# Train `network` on `train_set` and keep the result as `history`. Draw two panels against the epoch, loss
# and accuracy, each with a training curve, a validation curve and a legend. Mark the baseline on the second.
#
# Leave `test_set` alone. A test curve that you "only look at" still tells you when to stop.


# %%
def evaluate(model, rows):
    """The model's (loss, accuracy) on these rows."""
    # BEGIN SOLUTION
    X, y = rows[:]
    with torch.no_grad():
        logits = model(standardise(X))
    return nn.functional.cross_entropy(logits, y).item(), (logits.argmax(dim=1) == y).float().mean().item()
    # END SOLUTION


def train(model, rows, epochs=100):
    """Train the model on these rows, and return its history."""
    # BEGIN SOLUTION
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-3)
    loader = DataLoader(rows, batch_size=64, shuffle=True)
    records = []
    for _ in range(epochs):
        for X_batch, y_batch in loader:
            optimiser.zero_grad()
            loss = nn.functional.cross_entropy(model(standardise(X_batch)), y_batch)
            loss.backward()
            optimiser.step()
        records.append([*evaluate(model, rows), *evaluate(model, val_set)])
    return pd.DataFrame(records, columns=["train_loss", "train_accuracy", "val_loss", "val_accuracy"])
    # END SOLUTION


history = train(network, train_set)  # SOLUTION
history.tail(1).round(3)


# %%
# Draw the two panels.
# BEGIN SOLUTION
def plot_scores(x, table, x_label, **style):
    fig, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    for ax, score, name in [(left, "loss", "Cross-entropy loss"), (right, "accuracy", "Accuracy")]:
        ax.plot(x, table[f"train_{score}"], label="Training", **style)
        ax.plot(x, table[f"val_{score}"], label="Validation", **style)
        ax.set(xlabel=x_label, ylabel=name)
    right.axhline(baseline_accuracy, color="grey", linestyle="--", label="Largest class")
    left.legend()
    right.legend()
    plt.show()


plot_scores(history.index + 1, history, "Epoch")
# END SOLUTION

# %% [markdown]
# ## Task 5: The decision boundary
#
# With two inputs you can see everything that a classifier has learnt: ask it about every point of a fine
# grid, and colour the plane by its answers. Grid points are not measurements and have no labels, so
# predicting them uses up no data.
#
# `grid` below holds 100 × 100 points in GPa. Set `network_map` to the class that `network` predicts for each
# one, in the shape of `grid_modulus`. Draw it with `pcolormesh` or `contourf`, with the training rows on top.
# Passing `**REGION_STYLE` to `pcolormesh` gives each region a pale shade of its class's colour.

# %%
grid_modulus, grid_hardness = np.meshgrid(np.linspace(80, 500, 100), np.linspace(0.5, 5.2, 100))
grid = torch.tensor(np.column_stack([grid_modulus.ravel(), grid_hardness.ravel()]), dtype=torch.float32)
REGION_STYLE = {"cmap": ListedColormap(CLASS_COLOURS), "vmin": -0.5, "vmax": 3.5, "alpha": 0.25}


# %%
# Make network_map, and draw it.
# BEGIN SOLUTION
def plot_boundary(class_map, title):
    fig, ax = plt.subplots(figsize=(6.5, 4.5), layout="constrained")
    ax.pcolormesh(grid_modulus, grid_hardness, class_map, **REGION_STYLE)
    plot_classes(ax, X_train, y_train)
    ax.set_title(title)
    plt.show()


with torch.no_grad():
    network_map = network(standardise(grid)).argmax(dim=1).reshape(grid_modulus.shape).numpy()
plot_boundary(network_map, "The network's boundary, with the training rows")
# END SOLUTION

# %% [markdown]
# ## Task 6: The learning curve
#
# Would another day at the indenter help? A learning curve answers that. For each size `n` in `TRAIN_SIZES`,
# train a **new** 32-unit network for 100 epochs on the first `n` training rows,
# `Subset(dataset, train_set.indices[:n])`. Score it on those `n` rows and on all the **validation** rows.
# You will make a decision from this curve, so the test rows have no place in it.
#
# Collect the results in the DataFrame `learning_curve`, with one row a size and the columns `size`,
# `train_loss`, `train_accuracy`, `val_loss` and `val_accuracy`. Draw two panels against the size, as in
# task 4. Read both with care. On 93 rows, one indent moves the accuracy by 0.011, so the loss is steadier.
# But 100 epochs over more rows are also more gradient steps, which lowers the loss by itself.

# %%
TRAIN_SIZES = [25, 50, 100, 200, 300, 450, 600, 750]

# Make learning_curve, and draw it.
# BEGIN SOLUTION
points = []
for n in TRAIN_SIZES:
    first_rows = Subset(dataset, train_set.indices[:n])
    model = make_network(32)
    train(model, first_rows)
    points.append([n, *evaluate(model, first_rows), *evaluate(model, val_set)])
learning_curve = pd.DataFrame(points, columns=["size", *history.columns])
plot_scores(learning_curve["size"], learning_curve, "Training rows", marker="o")
# END SOLUTION
learning_curve.round(3)

# %% [markdown]
# ## Task 7: Nearest neighbours
#
# A second opinion, from a model with no weights at all. Fit `knn`, a `KNeighborsClassifier` with k = 5, on
# the standardised training rows. Set `knn_accuracy` to its accuracy on the validation rows, and `knn_map` to
# its predictions on the grid. Draw its boundary as you drew the network's.

# %%
knn = KNeighborsClassifier(n_neighbors=5).fit(standardise(X_train), y_train)  # SOLUTION
knn_accuracy = knn.score(standardise(X_val), y_val)  # SOLUTION
knn_map = knn.predict(standardise(grid)).reshape(grid_modulus.shape)  # SOLUTION
# Draw the boundary.
plot_boundary(knn_map, "The boundary of 5 nearest neighbours, with the training rows")  # SOLUTION
print(f"Validation accuracy: k-NN {knn_accuracy:.3f}, largest class {baseline_accuracy:.3f}")

# %% [markdown]
# ## Task 8: Choose the hidden size
#
# Train a new network on `train_set` for each size in `HIDDEN_SIZES`. Store the final validation accuracies
# in the dictionary `hidden_accuracy`, keyed by size. Set `best_hidden` to the size with the highest (the
# smaller, on a tie), and `best_network` to that trained network.
#
# This freezes your choice. Whatever the next task shows, do not come back and change it.

# %%
HIDDEN_SIZES = [2, 8, 32, 128]

# Make hidden_accuracy, best_hidden and best_network.
# BEGIN SOLUTION
candidates = {}
hidden_accuracy = {}
for hidden in HIDDEN_SIZES:
    candidates[hidden] = make_network(hidden)
    train(candidates[hidden], train_set)
    hidden_accuracy[hidden] = evaluate(candidates[hidden], val_set)[1]
best_hidden = max(HIDDEN_SIZES, key=hidden_accuracy.get)
best_network = candidates[best_hidden]
# END SOLUTION
for hidden, accuracy in hidden_accuracy.items():
    print(f"{hidden:>3} units: {accuracy:.3f}{'  <- chosen' if hidden == best_hidden else ''}")

# %% [markdown]
# ## Task 9: Test, once
#
# Now open the test rows, for `best_network` and no other model. Set
#
# - `test_accuracy` to its accuracy on `test_set`;
# - `test_baseline` to the accuracy of always answering `majority_class` on the same rows;
# - `standard_error` to $\sqrt{a(1-a)/n}$, where $a$ is the test accuracy and $n$ the number of test rows.
#
# A difference of less than about two standard errors may be no more than the luck of the split. If the
# result disappoints you, report it as it is: that is what the test rows are for.

# %%
test_accuracy = evaluate(best_network, test_set)[1]  # SOLUTION
test_baseline = (test_set[:][1] == majority_class).float().mean().item()  # SOLUTION
standard_error = np.sqrt(test_accuracy * (1 - test_accuracy) / len(test_set))  # SOLUTION
print(f"Test accuracy {test_accuracy:.3f} ± {standard_error:.3f}; largest class {test_baseline:.3f}")

# %% [markdown]
# ## Task 10: How many rows are enough?
#
# In 3 to 6 sentences, and with numbers from your learning curve: beyond what size do more rows stop helping
# this network, and how sure can you be? Would you advise the laboratory to make 1,000 more indents of the
# same kind? If not, what would help?

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# Validation accuracy is 0.591 with 25 rows and 0.624 with 750, and from 50 rows on it only wanders between
# those two values. That range is three of the 93 validation indents, less than one standard error, so I
# cannot place the plateau more exactly than "a few hundred rows at most". Validation loss does keep falling,
# from 0.772 at 300 rows to 0.719 at 750, but the training loss falls with it, which points to the extra
# gradient steps more than to the extra rows. With training accuracy at only 0.643 there is almost no gap left
# for more data to close, so I would not order 1,000 more indents. The classes overlap in these two features:
# a new feature, or classifying a sample from many indents together, would help more.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Task 11: Which boundary is smoother?
#
# In 3 to 6 sentences: which of your two boundaries is smoother, and what in each model makes it so? Does
# the difference in validation accuracy show that one model is better?

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# The network's boundary is the smoother: a few long, nearly straight pieces. It is built from 32 ReLU units
# whose weights are fitted to all the rows at once, so no single indent moves it far. The k-NN boundary is
# ragged and full of islands, because each point is decided by a vote of five neighbours, and where the
# classes overlap that vote follows chance. That flexibility does let k-NN find the small pure-copper cluster,
# which the network misses. Its validation accuracy is 0.645 against the network's 0.624, but that is two
# indents out of 93 and does not show that either is better.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Task 12: Why not tune on the test rows?
#
# A colleague suggests trying every hidden size on the test rows and reporting the best. In 3 to 6
# sentences, explain what would be wrong with that number. Use your own validation accuracy, test accuracy
# and baseline, and say what you can honestly claim for your network.

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# Every score on so few rows is part skill and part luck, and picking the best of several picks the luck too.
# Rows that were used to choose a model therefore flatter it, and after tuning on the test rows nothing would
# be left to measure by how much. My chosen network scored 0.624 on the validation rows that chose it, but
# 0.537 on the test rows, with a standard error of 0.051; selection and the luck of the split both contribute
# to that drop. Always naming the largest class scores 0.547 on the same rows. So I cannot claim that this
# network beats the baseline on new indents.
# <!-- END SOLUTION -->
