# %% [markdown]
# # Model families, and where they fail
#
# Polynomials, trees, neural networks and Gaussian processes can all follow a smooth curve through twenty
# points. They differ in what they assume *between* and *beyond* the points, and that is what you are choosing
# when you choose a family. In this notebook you will take each one apart, push it until it fails, and then
# put the lessons to work on a forecast.
#
# | Tasks | Question | Data |
# |---|---|---|
# | 1 to 3 | What do polynomials, penalties and trees do? | Water pressure |
# | 4 to 6 | What is a neural network made of, and what does it need? | Water pressure |
# | 7, 8 | How does a Gaussian process know what it does not know? | A test function |
# | 9 | What does each family say far from its data? | Water pressure |
# | 10 | How are the parameters found? | One least-squares problem |
# | 11 to 13 | How do you test a forecast honestly? | A simulated reactor |
#
# **How it is graded.** Tasks 1 to 13 are code (80 points) and tasks 14 and 15 are written (20). The grader
# runs your notebook from the top, calls your functions on inputs that you have not seen, and records which
# rows each model was fitted on. Use the names given in `code font`, use `SEED` unless told otherwise, and
# label both axes of every plot. A missing plot, a split that trains on the future, a leak from held-out rows
# or an early look at the test rows costs half of the task in which it happens.
#
# **What to hand in.** This notebook, after *Restart kernel and run all cells*. It runs in under a minute.
#
# **The water data.** Heat water in a rigid, sealed vessel, so that its density stays at 1000 kg/m³, and the
# pressure climbs steeply. `T` and `P` hold 21 points from 0 to 100 °C, and **every water model is fitted on
# these alone**. `T_hot` and `P_hot` go on to 300 °C, and are only for seeing how wrong the models are there.
# The values were computed with CoolProp from the IAPWS-95 equation of state, so they have no noise.

# %%
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score, validation_curve
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from torch import nn

# Some fits below are meant to struggle. You will judge them by their errors.
warnings.filterwarnings("ignore", category=ConvergenceWarning)

SEED = 0
SCORING = "neg_root_mean_squared_error"
WATER_AXES = {"xlabel": "Temperature (°C)", "ylabel": "Pressure (MPa)"}

water = pd.read_csv("data/water.csv")
cool, hot = water[water["temperature_C"] <= 100], water[water["temperature_C"] > 100]
T, P = cool[["temperature_C"]].to_numpy(dtype=float), cool["pressure_MPa"].to_numpy()
T_hot, P_hot = hot[["temperature_C"]].to_numpy(dtype=float), hot["pressure_MPa"].to_numpy()
T_fine = np.linspace(0, 100, 201).reshape(-1, 1)  # for drawing curves
T_wide = np.linspace(0, 300, 151).reshape(-1, 1)


def plot_truth(ax):
    """Draw the true pressures up to 300 °C, and label the axes."""
    ax.scatter(T, P, color="black", s=12, zorder=3, label="Training data")
    ax.scatter(T_hot, P_hot, facecolor="white", edgecolor="black", s=16, zorder=3, label="Truth, unseen")
    ax.set(**WATER_AXES)


# %% [markdown]
# ## Task 1: Polynomial features
#
# A linear model is linear in its *weights*. Give it the columns $T, T^2, \dots, T^d$ and it fits a curve.
# Those columns differ enormously in size ($100^8 = 10^{16}$), so they need scaling.
#
# Write `make_polynomial(degree, regressor)`, which returns an unfitted pipeline of `PolynomialFeatures`
# (without the bias column), `StandardScaler` and the regressor, in that order. Fit degrees 1, 2 and 3 to `T`
# and `P` with `LinearRegression`, and store each one's RMSE on those points in the dictionary
# `polynomial_rmse`, keyed by degree. Plot the three curves with the data and a legend.


# %%
def make_polynomial(degree, regressor):
    """An unfitted pipeline: powers of the inputs, scaling, then the regressor."""
    # BEGIN SOLUTION
    return make_pipeline(PolynomialFeatures(degree, include_bias=False), StandardScaler(), regressor)
    # END SOLUTION


# Make polynomial_rmse, and draw the curves.
# BEGIN SOLUTION
polynomial_rmse = {}
fig, ax = plt.subplots(figsize=(6, 4), layout="constrained")
ax.scatter(T, P, color="black", s=18, zorder=3, label="Data")
for degree in [1, 2, 3]:
    polynomial = make_polynomial(degree, LinearRegression()).fit(T, P)
    polynomial_rmse[degree] = root_mean_squared_error(P, polynomial.predict(T))
    ax.plot(T_fine, polynomial.predict(T_fine), label=f"Degree {degree}")
ax.set(**WATER_AXES)
ax.legend()
plt.show()
# END SOLUTION
pd.Series(polynomial_rmse, name="RMSE (MPa)").round(3)

# %% [markdown]
# ## Task 2: Ridge and lasso
#
# Degree 8 gives nine weights to 21 points. A penalty reins them in: ridge adds $\alpha \sum w_j^2$ to the
# loss and shrinks every weight, while lasso adds $\alpha \sum |w_j|$ and sets some exactly to zero.
#
# 1. For degree-8 pipelines with `Ridge()` and with `Lasso(max_iter=20_000)`, compute the RMSE at each of
#    `ALPHAS`, averaged over `folds`. Store the two arrays of positive numbers as `ridge_rmse` and
#    `lasso_rmse`. `validation_curve` does most of the work.
# 2. Plot both against $\alpha$ in one panel, with logarithmic axes and a legend.
# 3. Fit both on all 21 points with $\alpha = 0.1$. Store their eight weights as `ridge_weights` and
#    `lasso_weights`.
#
# The textbook validation curve is a U. Before you run yours, think about what becomes of its left side when
# there is no noise to overfit.

# %%
ALPHAS = np.logspace(-4, 2, 7)
folds = KFold(5, shuffle=True, random_state=SEED)


# Make ridge_rmse and lasso_rmse, draw them, and make ridge_weights and lasso_weights.
# BEGIN SOLUTION
def penalty_curve(regressor):
    model = make_polynomial(8, regressor)
    setting = f"{model.steps[-1][0]}__alpha"
    _, scores = validation_curve(
        model, T, P, param_name=setting, param_range=ALPHAS, cv=folds, scoring=SCORING
    )
    return -scores.mean(axis=1)


ridge_rmse = penalty_curve(Ridge())
lasso_rmse = penalty_curve(Lasso(max_iter=20_000))

fig, ax = plt.subplots(figsize=(6, 4), layout="constrained")
ax.loglog(ALPHAS, ridge_rmse, "o-", label="Ridge")
ax.loglog(ALPHAS, lasso_rmse, "s-", label="Lasso")
ax.set(xlabel="Penalty α", ylabel="Cross-validated RMSE (MPa)")
ax.legend()
plt.show()

ridge_weights = make_polynomial(8, Ridge(alpha=0.1)).fit(T, P)[-1].coef_
lasso_weights = make_polynomial(8, Lasso(alpha=0.1, max_iter=20_000)).fit(T, P)[-1].coef_
# END SOLUTION
pd.DataFrame({"ridge": ridge_weights, "lasso": lasso_weights}, index=range(1, 9)).round(2)

# %% [markdown]
# ## Task 3: A small tree
#
# A regression tree asks yes-or-no questions of its input and answers with the mean of the training points
# that gave the same replies. Fit `tree`, of depth 2, to `T` and `P`. Set `tree_curve` to its predictions on
# `T_fine` and `tree_levels` to the distinct values among them. Plot the curve with the data. How many levels
# can a tree of depth $d$ have at most?

# %%
tree = DecisionTreeRegressor(max_depth=2, random_state=SEED).fit(T, P)  # SOLUTION
tree_curve = tree.predict(T_fine)  # SOLUTION
tree_levels = np.unique(tree_curve)  # SOLUTION
# Draw the curve.
# BEGIN SOLUTION
fig, ax = plt.subplots(figsize=(6, 4), layout="constrained")
ax.scatter(T, P, color="black", s=18, zorder=3)
ax.plot(T_fine, tree_curve)
ax.set(title="A tree of depth 2", **WATER_AXES)
plt.show()
# END SOLUTION
print("Levels (MPa):", np.round(tree_levels, 1))

# %% [markdown]
# ## Task 4: A network is a sum of units
#
# A network with one input and one hidden layer is nothing more than
#
# $$\hat y(x) = c + \sum_j v_j \, \phi(w_j x + b_j),$$
#
# a sum of shifted and stretched copies of one shape $\phi$: a smooth step for tanh, a hinge for ReLU.
#
# Write `unit_outputs(x, w, b, v, activation)`. For `x` of length $n$ and `w`, `b`, `v` of length $m$, all
# one-dimensional, it returns the $n \times m$ array of the terms $v_j \phi(w_j x_i + b_j)$. `activation` is
# `"tanh"` or `"relu"`.
#
# The cell fits a three-unit network of each kind to the standardised water data. Rebuild each on `z_wide`
# from its `coefs_` and `intercepts_`, without calling `predict`, and store the sums in the dictionary
# `rebuilt`, keyed by activation. Draw one panel for each, with the three units, their sum and a legend.

# %%
T_scaled, P_scaled = (T - T.mean()) / T.std(), (P - P.mean()) / P.std()
z_wide = np.linspace(-6, 6, 121).reshape(-1, 1)  # wider than the data, to show each unit's whole shape


def new_mlp(units=8, activation="tanh"):
    """An unfitted network with one hidden layer."""
    return MLPRegressor(hidden_layer_sizes=[units], activation=activation, solver="lbfgs", random_state=SEED)


small_networks = {kind: new_mlp(3, kind).fit(T_scaled, P_scaled) for kind in ["tanh", "relu"]}


def unit_outputs(x, w, b, v, activation):
    """What each hidden unit adds to the output: one row for each x, one column for each unit."""
    # BEGIN SOLUTION
    inputs = np.outer(x, w) + b
    return v * (np.tanh(inputs) if activation == "tanh" else np.maximum(inputs, 0))
    # END SOLUTION


# Make rebuilt, and draw the two panels.
# BEGIN SOLUTION
rebuilt = {}
fig, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax, (kind, network) in zip(axes, small_networks.items(), strict=True):
    (w, v), (b, c) = network.coefs_, network.intercepts_
    units = unit_outputs(z_wide.ravel(), w.ravel(), b, v.ravel(), kind)
    rebuilt[kind] = units.sum(axis=1) + c
    ax.plot(z_wide, units, "--", label=["Unit 1", "Unit 2", "Unit 3"])
    ax.plot(z_wide, rebuilt[kind], color="black", label="Sum, plus c")
    ax.scatter(T_scaled, P_scaled, color="black", s=14)
    ax.set(title=f"Three {kind} units", xlabel="Standardised temperature", ylabel="Standardised pressure")
    ax.legend()
plt.show()
# END SOLUTION
for kind, network in small_networks.items():
    print(f"{kind}: at most {np.abs(rebuilt[kind] - network.predict(z_wide)).max():.0e} from predict")

# %% [markdown]
# ## Task 5: An input in the millions
#
# Turn the problem round, and use the vessel as a thermometer: predict the temperature from a gauge that reads
# in pascals. (We leave out 0 °C. Water is densest near 4 °C, so the lowest pressures occur twice.) The inputs
# now reach $10^8$, and $\tanh(wx + b)$ is flat, with no gradient, for any ordinary starting weight.
#
# Fit `new_mlp()` to `pascals` and `celsius` twice: as `raw_mlp` on the pressures as they are, and as
# `scaled_mlp` in a pipeline behind a `StandardScaler`. Store their RMSEs on these points as `raw_rmse` and
# `scaled_rmse`, and plot both fits with the data and a legend.

# %%
pascals, celsius = 1e6 * P[1:].reshape(-1, 1), T[1:].ravel()

raw_mlp = new_mlp().fit(pascals, celsius)  # SOLUTION
scaled_mlp = make_pipeline(StandardScaler(), new_mlp()).fit(pascals, celsius)  # SOLUTION
raw_rmse = root_mean_squared_error(celsius, raw_mlp.predict(pascals))  # SOLUTION
scaled_rmse = root_mean_squared_error(celsius, scaled_mlp.predict(pascals))  # SOLUTION
# Draw both fits.
# BEGIN SOLUTION
fig, ax = plt.subplots(figsize=(6, 4), layout="constrained")
ax.scatter(pascals, celsius, color="black", s=18, zorder=3, label="Data")
ax.plot(pascals, raw_mlp.predict(pascals), label="Raw input")
ax.plot(pascals, scaled_mlp.predict(pascals), label="Scaled input")
ax.set(xlabel="Pressure (Pa)", ylabel="Temperature (°C)")
ax.legend()
plt.show()
# END SOLUTION
print(f"RMSE {raw_rmse:.2f} °C raw, {scaled_rmse:.2f} °C scaled; SD of the targets {celsius.std():.2f} °C")

# %% [markdown]
# ## Task 6: Physics in the loss
#
# Where there are no data, a network can still be told what is known. For a dense fluid at constant density,
# pressure is nearly linear in temperature; for our water, $d^2P/dT^2 \approx 0$ above 150 °C. The amount by
# which a model breaks such a law is its *residual*. It needs no labels, so it can be penalised at any inputs
# you like, called collocation points.
#
# Write two functions of torch tensors. Inputs are columns, of shape $(n, 1)$.
#
# - `curvature(model, t)` returns the second derivative of `model` at each point of `t`, in the shape of `t`.
#   Start from `t = t.clone().requires_grad_()` and call `torch.autograd.grad` twice, with `create_graph=True`
#   so that the result can itself be trained on.
# - `physics_loss(model, t, p, t_physics, weight)` returns the mean squared error on the data `t`, `p`, plus
#   `weight` times the mean squared curvature at `t_physics`.
#
# The training code is provided, and works in units of 100 °C and 100 MPa. Where a network goes beyond its
# data depends on its starting weights, so here use three seeds, 0, 1 and 2. Make the lists `plain_curves`
# (weight 0) and `physics_curves` (weight 1), of three curves each. Plot all six against `T_wide` in one
# panel, with `plot_truth(ax)` and a legend. The law gives no slope, so expect an improvement and not a
# cure.


# %%
def curvature(model, t):
    """The model's second derivative at each point of the column t."""
    # BEGIN SOLUTION
    t = t.clone().requires_grad_()
    (slope,) = torch.autograd.grad(model(t).sum(), t, create_graph=True)
    (bend,) = torch.autograd.grad(slope.sum(), t, create_graph=True)
    return bend
    # END SOLUTION


def physics_loss(model, t, p, t_physics, weight):
    """The error on the data, plus the weighted residual at the collocation points."""
    return ((model(t) - p) ** 2).mean() + weight * (curvature(model, t_physics) ** 2).mean()  # SOLUTION


def network_curve(weight, seed):
    """Train a 1-16-1 tanh network on `physics_loss`, and return its pressures on T_wide in MPa."""
    torch.manual_seed(seed)
    model = nn.Sequential(nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 1)).double()
    t_data, p_data = torch.tensor(T / 100), torch.tensor(P / 100).reshape(-1, 1)
    t_physics = torch.linspace(1.5, 3, 30, dtype=torch.float64).reshape(-1, 1)
    optimiser = torch.optim.LBFGS(model.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def closure():
        optimiser.zero_grad()
        loss = physics_loss(model, t_data, p_data, t_physics, weight)
        loss.backward()
        return loss

    optimiser.step(closure)
    with torch.no_grad():
        return 100 * model(torch.tensor(T_wide / 100)).numpy().ravel()


plain_curves = [network_curve(0, seed) for seed in range(3)]  # SOLUTION
physics_curves = [network_curve(1, seed) for seed in range(3)]  # SOLUTION


# Draw the six curves.
# BEGIN SOLUTION
fig, ax = plt.subplots(figsize=(6, 4), layout="constrained")
plot_truth(ax)
for curves, colour, name in [(plain_curves, "C0", "Data alone"), (physics_curves, "C1", "Data and physics")]:
    lines = ax.plot(T_wide, np.transpose(curves), color=colour)
    lines[0].set_label(f"{name}, three seeds")
ax.legend()
plt.show()
# END SOLUTION
print(f"At 300 °C the truth is {P_hot[-1]:.0f} MPa")
print("Data alone:      ", np.round(plain_curves)[:, -1])
print("Data and physics:", np.round(physics_curves)[:, -1])

# %% [markdown]
# ## Task 7: A Gaussian process and its band
#
# A Gaussian process (GP) predicts a distribution: a mean, and a standard deviation that is small near the
# data and returns to the prior's far from it. Try one on $f(u) = \sin u + \log u - e^{-0.1u^2}$.
#
# Write `gp_predict(u, y, u_new, length_scale)`. It fits a `GaussianProcessRegressor` with the kernel
# `RBF(length_scale)`, `alpha=JITTER` and `optimizer=None` (so that the length scale stays as given), and
# returns the mean and the standard deviation at `u_new`. Here `u` and `u_new` are columns.
#
# With a length scale of 1.5, fit the first 2, 5 and 20 points of `u_seen` and `f_seen`. Draw three panels,
# each with $f$, the points, the mean on `u_fine`, and a band of two standard deviations either side. Store
# the mean standard deviation over `u_fine` in the dictionary `mean_std`, keyed by the number of points.

# %%
JITTER = 1e-4  # a small noise variance, which keeps the kernel matrix invertible


def true_f(u):
    return np.sin(u) + np.log(u) - np.exp(-0.1 * u**2)


u_seen = np.random.default_rng(SEED).uniform(0.5, 10, (20, 1))
f_seen = true_f(u_seen).ravel()
u_fine = np.linspace(0.5, 10, 200).reshape(-1, 1)


def gp_predict(u, y, u_new, length_scale):
    """The GP's (mean, standard deviation) at u_new, after seeing the points u, y."""
    # BEGIN SOLUTION
    gp = GaussianProcessRegressor(RBF(length_scale), alpha=JITTER, optimizer=None).fit(u, y)
    return gp.predict(u_new, return_std=True)
    # END SOLUTION


# Make mean_std, and draw the three panels.
# BEGIN SOLUTION
mean_std = {}
fig, axes = plt.subplots(1, 3, figsize=(12, 3.8), sharey=True, layout="constrained")
for ax, n in zip(axes, [2, 5, 20], strict=True):
    mean, std = gp_predict(u_seen[:n], f_seen[:n], u_fine, 1.5)
    mean_std[n] = std.mean()
    ax.fill_between(u_fine.ravel(), mean - 2 * std, mean + 2 * std, alpha=0.25, label="± 2 SD")
    ax.plot(u_fine, mean, label="GP mean")
    ax.plot(u_fine, true_f(u_fine), "k--", linewidth=1, label="Truth")
    ax.scatter(u_seen[:n], f_seen[:n], color="black", s=18, zorder=3)
    ax.set(title=f"{n} points", xlabel="u", ylabel="f(u)")
axes[-1].legend(loc="lower right")
plt.show()
# END SOLUTION
pd.Series(mean_std, name="Mean SD").round(3)

# %% [markdown]
# ## Task 8: The marginal likelihood
#
# The band is only as good as the length scale $\ell$. A GP can choose $\ell$ with no validation set, by
# asking how probable the data are under each prior:
#
# $$\log p(y \mid \ell) = -\tfrac12 y^\top K^{-1} y - \tfrac12 \log\det K - \tfrac n2 \log 2\pi,
# \qquad K_{ij} = e^{-(u_i - u_j)^2 / 2\ell^2} + \text{JITTER} \cdot \delta_{ij}$$
#
# The first term rewards fitting the data, and the second charges for flexibility. Write
# `log_marginal_likelihood(u, y, length_scale)`; `np.linalg.solve` and `np.linalg.slogdet` keep it stable.
# Evaluate it on all 20 points at each of `LENGTH_SCALES`, into the array `likelihoods`, and set
# `best_length_scale` to the one with the highest. Plot the curve on a logarithmic x axis. It plunges on the
# right, so limit the y axis to see the peak.

# %%
LENGTH_SCALES = np.geomspace(0.1, 5, 50)


def log_marginal_likelihood(u, y, length_scale):
    """The log probability of the values y at the column u, under a GP prior with this length scale."""
    # BEGIN SOLUTION
    K = np.exp(-((u - u.T) ** 2) / (2 * length_scale**2)) + JITTER * np.eye(len(y))
    return -0.5 * (y @ np.linalg.solve(K, y) + np.linalg.slogdet(K)[1] + len(y) * np.log(2 * np.pi))
    # END SOLUTION


likelihoods = np.array([log_marginal_likelihood(u_seen, f_seen, s) for s in LENGTH_SCALES])  # SOLUTION
best_length_scale = LENGTH_SCALES[likelihoods.argmax()]  # SOLUTION
# Draw the curve.
# BEGIN SOLUTION
fig, ax = plt.subplots(figsize=(6, 4), layout="constrained")
ax.semilogx(LENGTH_SCALES, likelihoods)
ax.axvline(best_length_scale, color="grey", linestyle="--")
ax.set(xlabel="Length scale", ylabel="Log marginal likelihood", ylim=(-60, 30))
plt.show()
# END SOLUTION
print(f"Best length scale: {best_length_scale:.2f}")

# %% [markdown]
# ## Task 9: Four families, far from home
#
# Back to the water. Before you run anything, sketch what you expect each family to predict at 300 °C.
#
# Fit each of the four models in `families` to `T` and `P`. Draw four panels, one a family, each with its
# predictions on `T_wide` over `plot_truth(ax)`. Add the GP's band of two standard deviations. Fill two
# dictionaries with the same keys as `families`: `inside_rmse`, the RMSE on the training points, and
# `pressure_at_300`, the prediction at 300 °C. The truth there is about 518 MPa.

# %%
families = {
    "polynomial": make_pipeline(
        PolynomialFeatures(3, include_bias=False), StandardScaler(), LinearRegression()
    ),
    "tree": DecisionTreeRegressor(max_depth=2, random_state=SEED),
    "network": make_pipeline(StandardScaler(), new_mlp()),
    "gp": GaussianProcessRegressor(RBF(40), alpha=JITTER, optimizer=None, normalize_y=True),
}

# Make inside_rmse and pressure_at_300, and draw the four panels.
# BEGIN SOLUTION
inside_rmse, pressure_at_300 = {}, {}
fig, axes = plt.subplots(2, 2, figsize=(10, 7), sharey=True, layout="constrained")
for ax, (name, family) in zip(axes.flat, families.items(), strict=True):
    family.fit(T, P)
    inside_rmse[name] = root_mean_squared_error(P, family.predict(T))
    pressure_at_300[name] = family.predict([[300.0]])[0]
    plot_truth(ax)
    ax.plot(T_wide, family.predict(T_wide), label="Prediction")
    ax.set_title(f"{name}: {pressure_at_300[name]:.0f} MPa at 300 °C")
gp_mean, gp_std = families["gp"].predict(T_wide, return_std=True)
axes[1, 1].fill_between(T_wide.ravel(), gp_mean - 2 * gp_std, gp_mean + 2 * gp_std, alpha=0.25)
axes[0, 0].legend()
plt.show()
# END SOLUTION
pd.DataFrame({"RMSE to 100 °C": inside_rmse, "MPa at 300 °C": pressure_at_300}).round(2)

# %% [markdown]
# ## Task 10: Four optimisers, one problem
#
# Every `fit` above ran a solver. To compare some, take a problem whose answer is known: the cubic fit to the
# standardised water data, with loss $L(w) = \frac1n \lVert Aw - y \rVert^2$ and gradient
# $g = \frac2n A^\top (Aw - y)$.
#
# Write `gradient(A, y, w)` and four optimisers. Each starts from $w = 0$ and returns its **path**: an array
# with the starting point in the first row and one more row for each step.
#
# | Function | One step |
# |---|---|
# | `gradient_descent(A, y, rate, steps)` | $w \leftarrow w - \text{rate} \cdot g$ |
# | `sgd(A, y, rate, steps, rng)` | The same, with $g$ from one row, drawn at random with `rng` |
# | `adam(A, y, rate, steps)` | The update below, with $g$ from all rows |
# | `lbfgs(A, y, steps)` | One iteration of `minimize` with `method="L-BFGS-B"`; it may stop early |
#
# Adam keeps running means of the gradient and of its square, both starting at zero. At step $k = 1, 2, \dots$
#
# $$m \leftarrow 0.9\,m + 0.1\,g, \qquad s \leftarrow 0.999\,s + 0.001\,g^2, \qquad
# w \leftarrow w - \text{rate} \cdot \frac{m / (1 - 0.9^k)}{\sqrt{s / (1 - 0.999^k)} + 10^{-8}}$$
#
# For L-BFGS, pass `jac` and `options={"maxiter": steps}`, and collect the path with a `callback`. The cell
# runs all four. Plot `excess_loss` of each path against the step, on a logarithmic y axis, with a legend.

# %%
powers = np.vander(T_scaled.ravel(), 4, increasing=True)
w_exact = np.linalg.lstsq(powers, P_scaled)[0]


def excess_loss(path):
    """How far the loss at each point of the path is above the least possible."""
    return np.mean(((np.asarray(path) - w_exact) @ powers.T) ** 2, axis=1)


def gradient(A, y, w):
    return 2 * A.T @ (A @ w - y) / len(y)  # SOLUTION


def gradient_descent(A, y, rate, steps):
    # BEGIN SOLUTION
    path = [np.zeros(A.shape[1])]
    for _ in range(steps):
        path.append(path[-1] - rate * gradient(A, y, path[-1]))
    return np.array(path)
    # END SOLUTION


def sgd(A, y, rate, steps, rng):
    # BEGIN SOLUTION
    path = [np.zeros(A.shape[1])]
    for row in rng.integers(len(y), size=steps):
        path.append(path[-1] - rate * gradient(A[[row]], y[[row]], path[-1]))
    return np.array(path)
    # END SOLUTION


def adam(A, y, rate, steps):
    # BEGIN SOLUTION
    path, m, s = [np.zeros(A.shape[1])], 0, 0
    for k in range(1, steps + 1):
        g = gradient(A, y, path[-1])
        m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g**2
        path.append(path[-1] - rate * (m / (1 - 0.9**k)) / (np.sqrt(s / (1 - 0.999**k)) + 1e-8))
    return np.array(path)
    # END SOLUTION


def lbfgs(A, y, steps):
    # BEGIN SOLUTION
    path = [np.zeros(A.shape[1])]
    minimize(
        lambda w: np.mean((A @ w - y) ** 2),
        path[0],
        jac=lambda w: gradient(A, y, w),
        method="L-BFGS-B",
        callback=lambda w: path.append(w.copy()),
        options={"maxiter": steps},
    )
    return np.array(path)
    # END SOLUTION


paths = {
    "Gradient descent": gradient_descent(powers, P_scaled, 0.1, 200),
    "SGD": sgd(powers, P_scaled, 0.02, 200, np.random.default_rng(SEED)),
    "Adam": adam(powers, P_scaled, 0.1, 200),
    "L-BFGS": lbfgs(powers, P_scaled, 200),
}
# Draw the four loss curves.
# BEGIN SOLUTION
fig, ax = plt.subplots(figsize=(6.5, 4), layout="constrained")
for name, path in paths.items():
    ax.semilogy(excess_loss(path), label=name)
ax.set(xlabel="Step", ylabel="Loss above the minimum")
ax.legend()
plt.show()
# END SOLUTION
for name, path in paths.items():
    print(f"{name:>16}: {excess_loss(path)[-1]:.0e} above the minimum after {len(path) - 1} steps")

# %% [markdown]
# ## Task 11: A lag table, split by time
#
# An exothermic reaction runs in a stirred tank, and an operator changes the coolant's temperature now and
# then. Every 15 seconds we log the coolant setting and a noisy reading of the tank's temperature, both in
# kelvin. The job is to forecast the next reading.


# %%
def simulate_reactor(readings=600):
    """Mass and energy balances of a cooled tank with a first-order reaction. Time is in minutes."""
    rng = np.random.default_rng(SEED)
    coolant = np.repeat(rng.uniform(288, 302, readings), rng.integers(3, 12, readings))[:readings]
    concentration, kelvin, step, log = 0.88, 324.5, 0.01, []
    for setting in coolant:
        log.append(kelvin)
        for _ in range(25):
            reaction = 7.2e10 * np.exp(-8750 / kelvin) * concentration
            concentration += step * (1 - concentration - reaction)
            kelvin += step * (350 - kelvin + 209 * reaction + 2.09 * (setting - kelvin))
    measured = np.array(log) + rng.normal(0, 0.15, readings)
    return pd.DataFrame({"minute": 0.25 * np.arange(readings), "coolant": coolant, "temperature": measured})


reactor = simulate_reactor()
fig, ax = plt.subplots(figsize=(10, 3.4), layout="constrained")
reactor.plot(x="minute", ax=ax, xlabel="Minute", ylabel="Temperature (K)", linewidth=1, legend=False)
fig.legend(["Coolant", "Tank"], loc="outside upper center", ncols=2)
plt.show()

# %% [markdown]
# A NARX model (nonlinear, autoregressive, with an exogenous input) turns forecasting into regression: it
# predicts each reading from the few readings and settings *before* it.
#
# Write `make_lag_table(series, lags)`. It returns a DataFrame with the columns `minute` and `temperature`,
# and, for each $k$ from 1 to `lags`, `temperature_k` and `coolant_k`, which hold the values $k$ rows earlier.
# Drop the first rows, whose history is incomplete.
#
# Create `lag_table` from `reactor` with 3 lags. Its six lag columns are the features and `temperature` is the
# target. Put the **last 120 rows** in `X_test` and `y_test`, and the rest in `X_train` and `y_train`, as
# DataFrames and Series. Do not shuffle. Neighbouring rows share most of their readings, and a forecaster
# in service never gets to train on the future.


# %%
def make_lag_table(series, lags):
    """Each reading of the series, beside the `lags` readings and coolant settings before it."""
    # BEGIN SOLUTION
    table = series[["minute", "temperature"]].copy()
    for k in range(1, lags + 1):
        table[f"temperature_{k}"] = series["temperature"].shift(k)
        table[f"coolant_{k}"] = series["coolant"].shift(k)
    return table.dropna()
    # END SOLUTION


lag_table = make_lag_table(reactor, 3)  # SOLUTION
# Make X_train, X_test, y_train and y_test.
# BEGIN SOLUTION
X, y = lag_table.drop(columns=["minute", "temperature"]), lag_table["temperature"]
X_train, X_test, y_train, y_test = X.iloc[:-120], X.iloc[-120:], y.iloc[:-120], y.iloc[-120:]
# END SOLUTION
print(f"{len(X_train)} training rows, {len(X_test)} test rows")

# %% [markdown]
# ## Task 12: Choose the forecaster
#
# The rule holds inside cross-validation too. `KFold`, shuffled or not, scores early rows with a model that
# was trained on later ones. `TimeSeriesSplit` always validates on the block that follows its training rows.
#
# For degrees 1, 2 and 3, cross-validate `make_polynomial(degree, Ridge(alpha=1e-4))` on the training rows
# with `TimeSeriesSplit(5)`. Store the mean RMSEs in the dictionary `forecast_cv`, keyed by degree. Set
# `best_degree`, and fit `forecaster`, the pipeline of that degree, on all the training rows.

# %%
# Make forecast_cv, best_degree and forecaster.
# BEGIN SOLUTION
forecast_cv = {}
for degree in [1, 2, 3]:
    candidate = make_polynomial(degree, Ridge(alpha=1e-4))
    scores = cross_val_score(candidate, X_train, y_train, cv=TimeSeriesSplit(5), scoring=SCORING)
    forecast_cv[degree] = -scores.mean()
best_degree = min(forecast_cv, key=forecast_cv.get)
forecaster = make_polynomial(best_degree, Ridge(alpha=1e-4)).fit(X_train, y_train)
# END SOLUTION
pd.Series(forecast_cv, name="Cross-validated RMSE (K)").round(3)

# %% [markdown]
# ## Task 13: Test it against persistence
#
# A slowly changing signal makes any forecast look good on a plot. The honest comparison is *persistence*:
# "the next reading will equal the last".
#
# Open the test rows, for `forecaster` alone. Set `forecast` to its predictions, `forecast_rmse` to their
# RMSE, and `persistence_rmse` to the RMSE of persistence on the same rows. Plot the readings, the forecast
# and persistence against time, with a legend.

# %%
forecast = forecaster.predict(X_test)  # SOLUTION
forecast_rmse = root_mean_squared_error(y_test, forecast)  # SOLUTION
persistence_rmse = root_mean_squared_error(y_test, X_test["temperature_1"])  # SOLUTION
# Draw the three series.
# BEGIN SOLUTION
minutes = lag_table["minute"].iloc[-120:]
fig, ax = plt.subplots(figsize=(10, 3.8), layout="constrained")
ax.plot(minutes, y_test, "k.", zorder=3, label="Readings")
ax.plot(minutes, forecast, label="NARX forecast")
ax.plot(minutes, X_test["temperature_1"], linewidth=1, linestyle="--", label="Persistence")
ax.set(xlabel="Minute", ylabel="Tank temperature (K)")
fig.legend(loc="outside upper center", ncols=3)
plt.show()
# END SOLUTION
print(f"Test RMSE: forecast {forecast_rmse:.3f} K, persistence {persistence_rmse:.3f} K")

# %% [markdown]
# ## Task 14: Why each family fails as it does
#
# In 6 to 10 sentences, with your numbers from tasks 6 and 9: explain each family's prediction at 300 °C from
# how the family is built. Did the error on the training points warn you? Did anything else? What did the
# physical residual add, and what could it not?

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# The truth at 300 °C is 518 MPa, and all four families fall far short. The cubic gives 192 MPa, because far
# from the data its highest power takes over, and that weight happens to be negative. The tree gives 88 MPa,
# the mean of its last leaf, as it would at any higher temperature. The network levels off below 130 MPa, as
# each of its tanh units saturates. The GP gives 36 MPa: several length scales from any data it returns to its
# prior mean, the average training pressure. The training error gave no warning, since the GP has the lowest,
# 0.07 MPa, and the worst prediction. Only the GP's widening band signalled ignorance, and even that band
# misses the truth, because it rests on the same wrong prior. Without physics, three seeds of one network gave
# 380, 197 and 137 MPa; with the residual all three gave about 436 MPa. The law fixed the shape of the curve
# and removed the dependence on the seed, but it could not supply the slope, which keeps rising beyond the
# last data point.
# <!-- END SOLUTION -->

# %% [markdown]
# ## Task 15: What the forecast is worth
#
# In 4 to 7 sentences, with your numbers from tasks 12 and 13: is the forecaster useful, and compared with
# what? Why must the split and the folds follow time? Name one use for which your test RMSE would be too
# hopeful.

# %% [markdown]
# <!-- BEGIN SOLUTION -->
# The forecaster's test RMSE is 0.176 K against 1.243 K for persistence, so it is about seven times better
# than using no model, and close to the 0.15 K of sensor noise that nothing can predict. Nonlinear terms help,
# as the cross-validated RMSE falls from 0.233 K at degree 1 to 0.168 K at degree 2, but the 0.167 K of degree
# 3 is no real further gain. The split and the folds must follow time because neighbouring rows share
# readings: after a shuffle, a test row's target is a feature of the training rows next to it. Training on
# later rows also hides any drift in the process, which a forecaster in service has to face. My figure is for
# one step ahead, from true past readings. It would be too hopeful for a forecast several minutes ahead, which
# feeds on its own errors, or for coolant warmer than any in the log, where a polynomial extrapolates as badly
# as it did for water.
# <!-- END SOLUTION -->
