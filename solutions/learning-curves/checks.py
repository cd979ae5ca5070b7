"""No check asks for an accuracy. Each holds the student's numbers against their own split and networks."""

import numpy as np
from scipy.special import log_softmax

from autograder.checks import agrees, ask, close, graded

SIZES = [25, 50, 100, 200, 300, 450, 600, 750]
HIDDEN_SIZES = [2, 8, 32, 128]
SCORES = ["train_loss", "train_accuracy", "val_loss", "val_accuracy"]

rng = np.random.default_rng(1618)
NEW_INDENTS = rng.uniform([100, 1], [450, 5], (6, 2)).astype("float32")
NEW_INPUTS = rng.normal(0, 2, (20, 2)).astype("float32")
SOME_ROWS = rng.permutation(938)[:128].tolist()
ONE_BATCH = SOME_ROWS[:50]


def loss_and_accuracy(logits, labels):
    labels = np.asarray(labels, dtype=int)
    loss = -log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean()
    return loss, np.mean(logits.argmax(axis=1) == labels)


def is_scaled(X):
    return np.abs(X).max() < 50


def stages(fit):
    """A network's training, as the stretches between its evaluations."""
    found = []
    while fit:
        found.append(fit)
        fit = fit.before
    return found


def hidden_units(model):
    return next(layer.out_features for layer in model.layers if layer.kind == "Linear")


def is_among(step, rows):
    """Rows that cannot be traced, as after a faulty `standardise`, are told by their number."""
    return step.rows.within(rows) if step.rows and rows else rows is None or step.size == len(rows)


def on_training_rows(fit, run):
    train = run.partition("train")
    return (fit.size == len(train) and is_among(fit, train)) or run.broke("no_leakage", "split_disjoint")


def validation_rows(run):
    """Test rows in their place have been charged by `test_once`."""
    return [run.partition(part) for part in ["validation", *["test"] * run.broke("test_once")]]


def is_validation(prediction, run):
    return any(is_among(prediction, rows) for rows in validation_rows(run))


def scores_on(fit, rows, run):
    """A network's loss and accuracy on these rows, from its recorded outputs, in batches of any size."""
    made = [p for p in fit.predictions if p.output is not None and is_among(p, rows)]
    logits = {at: out for p in made if p.rows for at, out in zip(p.rows.positions, p.output, strict=True)}
    if rows and len(logits) == len(rows):
        return [loss_and_accuracy(np.array([logits[at] for at in rows.positions]), run.truth(rows))]
    size = len(rows) if rows else fit.size
    return [loss_and_accuracy(p.output, p.y) for p in made if p.size == size and p.y is not None]


@graded(1, weight=5)
def dataset_holds_the_indents(dataset, run):
    """dataset holds the indents as float32 features and int64 labels"""
    assert close(dataset.X, run.data[["modulus", "hardness"]]), (
        "`X` should hold modulus, then hardness, in GPa."
    )
    assert close(dataset.y, run.data["label"]), "`y` should hold the labels, in the table's order."
    assert (dataset.X.dtype, dataset.y.dtype) == ("float32", "int64"), (
        "Use float32 for `X` and int64 for `y`."
    )


@graded(
    1, weight=3, seen=ask("[(len(d), d[17], d.X, d.y) for d in [IndentDataset(indents.iloc[520:560])]][0]")
)
def dataset_gives_examples(seen):
    """IndentDataset gives the length and examples of another table"""
    length, (features, label), X, y = seen
    assert length == 40, "The length should be that of the table passed in."
    assert close(features, X[17]) and close(label, y[17]), "An item is the pair of `X` and `y` at that index."


@graded(2, weight=3)
def split_is_as_asked(train_set, val_set, test_set, run, solution):
    """The rows are split into 750, 93 and 95 with seed 42"""
    sizes = [len(part.target) for part in (train_set, val_set, test_set)]
    if not run.broke("split_disjoint"):
        assert sizes == [750, 93, 95], "The parts should have 750, 93 and 95 rows, in that order."
        assert run.partition("test").same_as(run.rows(solution.test_set.features)), (
            "Pass `random_split` a new generator seeded with 42."
        )


@graded(2, weight=4, scaled=ask("standardise(torch.tensor(rows))", rows=NEW_INDENTS))
def scale_comes_from_training_rows(scaled, train_set, val_set, dataset, run):
    """standardise scales new rows with the training rows' statistics"""
    sources = [train_set.features]
    if run.broke("no_leakage"):
        sources += [dataset.X, np.vstack([train_set.features, val_set.features]), NEW_INDENTS]
    accepted = [(NEW_INDENTS - X.mean(axis=0)) / X.std(axis=0, ddof=ddof) for X in sources for ddof in (0, 1)]
    assert any(close(scaled, wanted, margin=1e-4) for wanted in accepted), (
        "Use each column's mean and standard deviation over the training rows, whatever rows are passed in."
    )


@graded(2, weight=3)
def baseline_is_the_largest_class(majority_class, baseline_accuracy, train_set, val_set):
    """The baseline names the largest training class, and is scored on the validation rows"""
    largest = np.bincount(train_set.target.astype(int)).argmax()
    assert majority_class == largest, "`majority_class` should be the commonest label of the training rows."
    assert agrees(baseline_accuracy, np.mean(val_set.target == largest)), (
        "`baseline_accuracy` should be the share of validation rows with that label."
    )


@graded(
    3,
    weight=3,
    built=ask("[([*m.parameters()], m(torch.tensor(x))) for m in [make_network(7)]][0]", x=NEW_INPUTS),
)
def network_is_linear_relu_linear(built):
    """make_network builds a ReLU network of any hidden size"""
    parameters, logits = built
    assert [p.shape for p in parameters] == [(7, 2), (7,), (4, 7), (4,)], (
        "Use two linear layers with biases: 2 to `hidden`, and `hidden` to 4."
    )
    w1, b1, w2, b2 = parameters
    assert close(logits, np.maximum(NEW_INPUTS @ w1.T + b1, 0) @ w2.T + b2, margin=1e-4), (
        "Put a ReLU between the layers, and nothing after the second."
    )


@graded(3, weights=ask("[next(make_network(7).parameters()) for _ in range(2)]"))
def network_is_seeded(weights):
    """make_network starts from the same weights each time"""
    assert close(*weights), "Call `torch.manual_seed(SEED)` inside the function, before making the layers."


@graded(3, weight=2)
def parameters_are_counted(network, n_parameters):
    """network has 32 hidden units, and n_parameters counts its weights and biases"""
    assert hidden_units(network) == 32, "Create `network` with 32 hidden units."
    assert n_parameters == network.parameter_count, "Count every number in every parameter, biases included."


EVALUATION = ask(
    "(evaluate(network, torch.utils.data.Subset(dataset, rows)), dataset.y[rows],"
    " network(standardise(dataset.X[rows])), network(dataset.X[rows]))",
    rows=SOME_ROWS,
)


def evaluates_rightly(evaluation):
    """Unscaled inputs have a check of their own."""
    result, labels, *logits = evaluation
    return any(agrees(result, loss_and_accuracy(each, labels)) for each in logits)


@graded(4, weight=4, evaluation=EVALUATION)
def evaluate_is_right(evaluation):
    """evaluate gives the mean loss and the accuracy on other rows"""
    assert evaluates_rightly(evaluation), "Return the mean cross-entropy, then the share of right answers."


def adam_weights(X, labels, steps):
    """Where Adam takes a linear classifier from zero, on one batch."""
    inputs = np.column_stack([X, np.ones(len(X))])
    weights = m = s = np.zeros((4, 3))
    for k in range(1, steps + 1):
        g = (np.exp(log_softmax(inputs @ weights.T, axis=1)) - np.eye(4)[labels]).T @ inputs / len(X)
        m, s = 0.9 * m + 0.1 * g, 0.999 * s + 0.001 * g**2
        weights = weights - 1e-3 * m / (1 - 0.9**k) / (np.sqrt(s / (1 - 0.999**k)) + 1e-8)
    return weights


@graded(
    4,
    weight=4,
    trained=ask(
        "[([torch.nn.init.zeros_(p) for p in m.parameters()],"
        " train(m, torch.utils.data.Subset(dataset, rows), 30),"
        " torch.column_stack([m.weight, m.bias]))[-1] for m in [torch.nn.Linear(2, 4)]][0]",
        rows=ONE_BATCH,
    ),
    batch=ask("(dataset.y[rows], standardise(dataset.X[rows]), dataset.X[rows])", rows=ONE_BATCH),
)
def train_takes_adam_steps(trained, batch):
    """train moves another model as Adam should"""
    labels, *inputs = batch
    assert any(close(trained, adam_weights(X, labels, 30), rel=0.01, margin=1e-4) for X in inputs), (
        "Make one Adam optimiser with a learning rate of 0.001. For each batch of the given rows, in each of "
        "the given epochs: zero the gradients, compute the cross-entropy, call `backward`, and step."
    )


@graded(4, weight=4)
def network_is_trained_as_asked(network, run):
    """network is trained on the standardised training rows, for 100 epochs in batches of 64"""
    fit = run.fit_of(network)
    assert fit, "`network` has not been trained."
    assert on_training_rows(fit, run), "Train `network` on all of `train_set`, and on nothing else."
    assert is_scaled(fit.X), "Pass each batch through `standardise`."
    assert sum(stage.updates for stage in stages(fit)) == 100 * np.ceil(fit.size / 64), (
        "Train a new network once, for 100 epochs, with one step for each batch of 64."
    )


@graded(4, weight=4, last=ask("[evaluate(network, rows) for rows in (train_set, val_set, test_set)]"))
def history_follows_the_training(history, last, run):
    """history holds the network's scores after each epoch"""
    assert len(history) == 100, "`history` should have one row for each of the 100 epochs."
    assert len({p.fit for p in run.predictions(4) if is_validation(p, run)}) >= 100, (
        "Evaluate on the validation rows after every epoch."
    )
    final = np.asarray(history[SCORES], dtype=float)[-1]
    # An average over the epoch's batches lags a little behind an evaluation at its end.
    assert close(final[:2], last[0], margin=0.02), "The training columns should score the training rows."
    assert any(agrees(final[2:], scores) for scores in last[1 : 3 if run.broke("test_once") else 2]), (
        "The validation columns should score `val_set`."
    )


def assert_map(class_map, model, scaled, raw, run):
    """`scaled` and `raw` are the model's answers on the grid, with and without `standardise`."""
    fit = run.fit_of(model)
    assert fit, "The model has not been fitted."
    wanted = scaled if is_scaled(fit.X) else raw
    assert np.mean(np.ravel(class_map) == wanted) > 0.995, (
        "Keep the predicted class of each point of `grid`, scaled as the training rows were."
    )


def assert_boundary_drawn(class_map, run, task):
    """`figure_panels` charges for a missing panel. Contours keep no cell values to compare."""
    classes = np.asarray(class_map, dtype=int).ravel()
    assert classes.size == 10_000, "The map should hold a class for each point of the grid."
    panels = [panel for panel in run.panels(task) if any(drawn.kind == "field" for drawn in panel.series)]
    if not panels:
        return
    assert any(drawn.kind == "points" for panel in panels for drawn in panel.series), (
        "Draw the training rows on top of the regions."
    )
    fields = [run.array(drawn.y) for panel in panels for drawn in panel.series if drawn.kind == "field"]
    assert any(
        cells is None or cells.size != classes.size or close(np.sort(cells), np.sort(classes))
        for cells in fields
    ), "The regions drawn are not those of this task's map."


@graded(5, weight=2, classes=ask("[network(X).argmax(dim=1) for X in (standardise(grid), grid)]"))
def network_map_is_the_networks(network_map, network, classes, run):
    """network_map holds the network's class for each grid point"""
    assert_map(network_map, network, *classes, run)


@graded(5)
def network_boundary_is_drawn(network_map, run):
    """The regions drawn are those of network_map, under the training rows"""
    assert_boundary_drawn(network_map, run, 5)


def fits_of_size(size, run):
    """Task 4's network may stand for the largest size."""
    return [fit for fit in [*run.fits(4), *run.fits(6)] if fit.size == size]


def has_new_network(size, run):
    return any(fit.before is None for fit in fits_of_size(size, run))


@graded(6, weight=5)
def each_size_has_a_new_network(learning_curve, run):
    """A new network is trained on each of the eight sizes"""
    assert list(learning_curve["size"]) == SIZES, "`learning_curve` needs one row for each of `TRAIN_SIZES`."
    for size in SIZES:
        assert fits_of_size(size, run), f"No network was trained on {size} rows."
        assert has_new_network(size, run), (
            f"The network for {size} rows had already been trained at another size. Make a new one each time."
        )


def assert_curve_recorded(curve, part, rows_of, evaluation, run):
    """Outputs are not kept for a network that trains on, and `evaluate` is judged in task 4."""
    points = curve[["size", f"{part}_loss", f"{part}_accuracy"]].to_numpy(dtype=float)
    assert len(points) > 1, "`learning_curve` needs one row for each size."
    comparable = evaluates_rightly(evaluation) and all(has_new_network(size, run) for size in points[:, 0])
    for size, *stated in points:
        cases = [(fit, rows) for fit in fits_of_size(size, run) for rows in rows_of(fit)]
        assert any(is_among(p, rows) for fit, rows in cases for p in fit.predictions), (
            f"No network that was trained on {size:.0f} rows was scored on these rows."
        )
        assert not comparable or any(
            agrees(stated, found) for case in cases for found in scores_on(*case, run)
        ), f"At size {size:.0f}, `{part}_loss` and `{part}_accuracy` are not that network's scores there."


@graded(6, weight=3, evaluation=EVALUATION)
def curve_scores_its_training_rows(learning_curve, evaluation, run):
    """The training curve scores each network on the rows that it was trained on"""
    assert_curve_recorded(learning_curve, "train", lambda fit: [fit.rows], evaluation, run)


@graded(6, weight=4, evaluation=EVALUATION)
def curve_scores_the_validation_rows(learning_curve, evaluation, run):
    """The validation curve scores each network on the validation rows"""
    assert_curve_recorded(learning_curve, "val", lambda fit: validation_rows(run), evaluation, run)


@graded(7, weight=3)
def knn_is_fitted_as_asked(knn, run):
    """knn has five neighbours, and is fitted on the standardised training rows"""
    assert knn.final.is_a("KNeighborsClassifier") and knn.final.n_neighbors == 5, "Use k-NN with k = 5."
    fit = run.fit_of(knn)
    assert fit and on_training_rows(fit, run), "Fit `knn` on the training rows."
    assert is_scaled(fit.X) or fit.steps, "Standardise the rows, or the modulus alone decides who is near."


@graded(7, weight=2)
def knn_is_validated(knn, knn_accuracy, run):
    """knn_accuracy is its accuracy on the validation rows"""
    fit = run.fit_of(knn)
    made = [p for p in fit.predictions if is_validation(p, run) and is_scaled(p.X) == is_scaled(fit.X)]
    assert made, "Score `knn` on the validation rows, scaled as its training rows were."
    accuracies = [np.mean(p.output == (run.truth(p.rows) if p.y is None else p.y)) for p in made]
    assert any(agrees(knn_accuracy, each) for each in accuracies), (
        "This is not the accuracy of its predictions."
    )


@graded(7, weight=3, classes=ask("[knn.predict(np.asarray(X)) for X in (standardise(grid), grid)]"))
def knn_map_is_the_models(knn_map, knn, classes, run):
    """knn_map, and the regions drawn, are its classes on the grid"""
    assert_map(knn_map, knn, *classes, run)
    assert_boundary_drawn(knn_map, run, 7)


@graded(8, weight=4, evaluation=EVALUATION)
def hidden_sizes_are_validated(hidden_accuracy, evaluation, run):
    """Each hidden size is trained, and scored on the validation rows"""
    networks = [fit for fit in run.fits() if fit.model.is_a("Module")]
    scored = [
        (fit, found)
        for fit in networks
        for rows in validation_rows(run)
        for _, found in scores_on(fit, rows, run)
    ]
    for hidden in HIDDEN_SIZES:
        results = [
            found for fit, found in scored if hidden_units(fit.model) == hidden and on_training_rows(fit, run)
        ]
        assert any(agrees(hidden_accuracy[hidden], found) for found in results) or (
            results and not evaluates_rightly(evaluation)
        ), f"The accuracy for {hidden} units is not the validation accuracy of such a network, trained."


@graded(8, weight=3)
def best_network_is_the_winner(hidden_accuracy, best_hidden, best_network, run):
    """best_network is the trained network of the best size"""
    assert hidden_accuracy[best_hidden] == max(dict(hidden_accuracy).values()), "Choose the highest accuracy."
    assert hidden_units(best_network) == best_hidden, "`best_network` should have `best_hidden` units."
    assert run.fit_of(best_network), "`best_network` has not been trained."


@graded(
    9,
    weight=3,
    own=ask("evaluate(best_network, test_set)[1]"),
    direct=ask("(best_network(standardise(test_set[:][0])).argmax(dim=1) == test_set[:][1]).double().mean()"),
)
def chosen_network_is_tested(test_accuracy, own, direct, run):
    """test_accuracy is the chosen network's accuracy on the test rows"""
    assert any(is_among(p, run.partition("test")) for p in run.predictions()), (
        "No model predicted the test rows."
    )
    assert agrees(test_accuracy, own) or agrees(test_accuracy, direct), "Score `best_network` on `test_set`."


@graded(9, weight=2)
def baseline_is_tested(test_baseline, majority_class, test_set):
    """test_baseline is the largest class's share of the test rows"""
    assert agrees(test_baseline, np.mean(test_set.target == majority_class)), (
        "Score `majority_class` on the test rows."
    )


@graded(9, weight=2)
def standard_error_is_right(standard_error, test_accuracy, test_set):
    """standard_error follows from your accuracy and the number of test rows"""
    wanted = np.sqrt(test_accuracy * (1 - test_accuracy) / len(test_set.target))
    assert agrees(standard_error, wanted), "Use the formula in the task, with n the number of test rows."
