"""Graded checks. Tensors arrive here as arrays."""

import numpy as np
import torch

from autograder.checks import ask, close, graded, numbers


@graded(1)
def images_are_prepared(X_train, X_test):
    """Each image has one channel, with values from 0 to 1"""
    for part in (X_train, X_test):
        assert np.shape(part)[1:] == (1, 8, 8), "Each image must have the shape (1, 8, 8)."
        assert close([np.min(part), np.max(part)], [0, 1]), "The values must run from 0 to 1."


@graded(1)
def quarter_held_out(X_train, X_test):
    """A quarter of the images is held out"""
    assert close(len(X_test) / (len(X_train) + len(X_test)), 0.25, margin=0.01), "The parts have other sizes."


def has_convolution(model):
    return any(isinstance(layer, torch.nn.Conv2d) for layer in model.modules())


@graded(2, found=ask(has_convolution))
def network_is_convolutional(found):
    """model has a convolution"""
    assert found, "There is no Conv2d among its layers."


def training_accuracy(model, X_train, y_train):
    with torch.no_grad():
        return (model.eval()(X_train).argmax(dim=1) == y_train).float().mean().item()


@graded(2, share=ask(training_accuracy))
def network_has_learnt(share):
    """model reads at least 90% of the training images correctly"""
    assert share >= 0.9, "Too many are misread. Does each batch end in a step of the optimiser?"


@graded(3, wanted=ask("model.eval()(X_test).argmax(dim=1)"))
def predictions_are_the_networks(predictions, wanted):
    """predictions are the digits that your network reads"""
    assert close(predictions, wanted), "Your network reads other digits. Is it in evaluation mode?"


@graded(3)
def accuracy_matches_predictions(accuracy, predictions, y_test):
    """accuracy is the share of your predictions that are right"""
    assert close(accuracy, np.mean(numbers(predictions) == numbers(y_test))), "Give a share from 0 to 1."
