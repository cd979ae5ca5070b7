"""Graded checks. The two CSV files beside this one are sealed, as `release` does not list them."""

import pandas as pd

from autograder.checks import (
    ask,
    close,
    credit,
    graded,
    numbers,
    predictions_in,
    rmse,
    saved_file,
    sealed,
    share_between,
)

SEALED_FLATS = pd.read_csv(sealed("sealed_flats.csv"))
TEST_RENTS = pd.read_csv(sealed("test_rents.csv"))


def credit_for(truth, predicted):
    error = rmse(truth, predicted)
    share = share_between(error, floor=300, target=150)
    return credit(share, f"Your RMSE is {error:.1f}. Points start below 300, and are full at 150.")


@graded(1)
def baseline_error(baseline_rmse, solution):
    """baseline_rmse is the RMSE of the mean rent"""
    assert close(baseline_rmse, solution.baseline_rmse, rel=0.005), "That is not the root mean squared error."


# Only the features enter the sandbox. The rents stay here.
@graded(2, predicted=ask("predict_rent(flats)", flats=SEALED_FLATS.drop(columns="rent")))
def sealed_score(predicted):
    """predict_rent is accurate on the sealed flats"""
    assert len(numbers(predicted)) == len(SEALED_FLATS), "predict_rent must return one rent for each row."
    return credit_for(SEALED_FLATS["rent"], predicted)


@graded(3, content=saved_file("predictions.csv"))
def file_score(content):
    """predictions.csv is accurate on the test flats"""
    return credit_for(TEST_RENTS["rent"], predictions_in(content, TEST_RENTS["id"], column="rent"))
