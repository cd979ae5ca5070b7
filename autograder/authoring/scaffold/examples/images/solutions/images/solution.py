# %% [markdown]
# # A small network on handwritten digits
#
# Each image has 8 by 8 pixels, from 0 for blank to 16 for full ink. You will train a convolutional network
# to read them.
#
# The grader watches what your code does: test images take no part in training, and one finished network
# sees them, in task 3.

# %%
import numpy as np
import torch
from sklearn.model_selection import train_test_split
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)
digits = np.load("data/images-digits.npz")
images, labels = digits["images"], digits["digit"]
images.shape

# %% [markdown]
# ## Task 1: Prepare the images
#
# Make a float tensor with values from 0 to 1 and a dimension for the one channel, so that each image has
# the shape `(1, 8, 8)`. Hold out a quarter of the images, and call the tensors `X_train`, `X_test`,
# `y_train` and `y_test`.

# %%
# BEGIN SOLUTION
X = torch.tensor(images / 16, dtype=torch.float32).unsqueeze(1)
y = torch.tensor(labels, dtype=torch.long)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)
# END SOLUTION

# %% [markdown]
# ## Task 2: Train a network
#
# Build a `model` with at least one convolution, and one output for each digit. Train it in batches on the
# cross-entropy, until it reads at least 90% of the training images correctly. A few epochs are enough.

# %%
# BEGIN SOLUTION
model = nn.Sequential(nn.Conv2d(1, 8, 3), nn.ReLU(), nn.Flatten(), nn.Linear(8 * 6 * 6, 10))
optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
loader = DataLoader(TensorDataset(X_train, y_train), batch_size=64, shuffle=True)
for _ in range(6):
    for batch, truth in loader:
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(batch), truth).backward()
        optimiser.step()
# END SOLUTION

# %% [markdown]
# ## Task 3: Test once
#
# Store the digit that your network reads in each test image as `predictions`, and the share that it gets
# right as `accuracy`.

# %%
# BEGIN SOLUTION
model.eval()
with torch.no_grad():
    predictions = model(X_test).argmax(dim=1)
accuracy = (predictions == y_test).float().mean().item()
# END SOLUTION
print("Test accuracy:", accuracy)
