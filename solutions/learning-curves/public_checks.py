"""Checks of names and shapes that students can run. None of them shows a model the test rows."""

import numpy as np
import torch

from autograder.checks import close, public


@public(1)
def dataset_holds_tensors(dataset):
    """`dataset` holds 938 rows as tensors"""
    assert len(dataset) == 938, "`len(dataset)` should be the number of indents."
    assert dataset.X.shape == (938, 2), "`X` needs one row an indent, and two columns."
    assert dataset.X.dtype == torch.float32, "`X` should be float32."
    assert dataset.y.dtype == torch.int64, "`y` should be int64."
    assert len(dataset[0]) == 2, "`dataset[0]` should be a pair: the features and the label."


@public(2)
def parts_have_their_sizes(train_set, val_set, test_set):
    """The parts have 750, 93 and 95 rows"""
    sizes = [len(train_set), len(val_set), len(test_set)]
    assert sizes == [750, 93, 95], f"Yours have {sizes}."


@public(2)
def standardise_keeps_its_statistics(standardise, dataset):
    """`standardise` treats a row alike in any batch"""
    assert close(standardise(dataset.X[:5]), standardise(dataset.X[:50])[:5], margin=1e-5), (
        "Compute the mean and standard deviation once, from the training rows, and not from the argument."
    )


@public(3)
def network_gives_four_scores(make_network):
    """A network turns two inputs into four scores"""
    with torch.random.fork_rng():
        assert make_network(5)(torch.zeros(3, 2)).shape == (3, 4), "Three rows should give 3 × 4 scores."


@public(4)
def history_has_a_row_an_epoch(history):
    """`history` has 100 rows and the four columns"""
    assert len(history) == 100, "Add one row after each epoch, not after each batch."
    for column in ["train_loss", "train_accuracy", "val_loss", "val_accuracy"]:
        assert column in history, f"`history` has no column `{column}`."
    assert np.max(history["val_accuracy"]) <= 1, "Give accuracy as a share, not a percentage."


@public(5)
def network_map_holds_classes(network_map):
    """`network_map` holds a class for each grid point"""
    assert np.shape(network_map) == (100, 100), "Reshape the predictions to the shape of `grid_modulus`."
    assert set(np.unique(network_map)) <= {0, 1, 2, 3}, "Take the class with the highest score."


@public(6)
def learning_curve_has_a_row_a_size(learning_curve):
    """`learning_curve` has eight rows and the five columns"""
    assert len(learning_curve) == 8, "Add one row for each size in `TRAIN_SIZES`."
    for column in ["size", "train_loss", "train_accuracy", "val_loss", "val_accuracy"]:
        assert column in learning_curve, f"`learning_curve` has no column `{column}`."


@public(7)
def knn_results_have_their_shapes(knn_accuracy, knn_map):
    """`knn_accuracy` is a share, and `knn_map` covers the grid"""
    assert 0 <= knn_accuracy <= 1, "Give accuracy as a share."
    assert np.shape(knn_map) == (100, 100), "Reshape the predictions to the shape of `grid_modulus`."


@public(8)
def each_hidden_size_has_an_accuracy(hidden_accuracy, best_hidden):
    """`hidden_accuracy` has the four sizes, and `best_hidden` is one of them"""
    assert sorted(hidden_accuracy) == [2, 8, 32, 128], "Use the sizes in `HIDDEN_SIZES` as keys."
    assert best_hidden in hidden_accuracy, "`best_hidden` should be a size, not a position or an accuracy."


@public(9)
def final_figures_are_shares(test_accuracy, test_baseline, standard_error):
    """The three results are numbers between 0 and 1"""
    assert all(0 < value < 1 for value in [test_accuracy, test_baseline, standard_error]), "Use shares."
