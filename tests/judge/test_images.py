"""The rules on image arrays, in the shapes and units that models take."""

import numpy as np
import pytest

from tests.support.data_sets import assignment_on, faults_in, images

SHAPES = {"small": (8, 8), "wide": (12, 12), "colour": (6, 6, 3)}
READ = 'stored = np.load("{}.npz")\nX, y = stored["x"], stored["y"]\n'
SPLIT = "\nX_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)\n"
FIT = "flat = lambda a: a.reshape(len(a), -1)\nmodel = RidgeClassifier().fit(flat(X_train), y_train)"
TEST = "model.predict(flat(X_test))"


def both(expression):
    return f"{SPLIT}X_train, X_test = [{expression} for a in (X_train, X_test)]"


SOUND = {
    "as stored": SPLIT,
    "over 255": "X = X / 255" + SPLIT,
    "over the maximum": "X = X.astype('float32')[:, None] / X.max()" + SPLIT,
    "from -1 to 1": both("a / 127.5 - 1"),
    "published constants": "X = (X.astype('float32') / 255 - 0.1307) / 0.3081" + SPLIT,
    "channels first": "X = (np.moveaxis(X, -1, 1) if X.ndim == 4 else np.stack([X] * 3, 1)) / 255" + SPLIT,
    "training mean": both("(a - X_train.mean()) / X_train.std()"),
    "training mean of each pixel": both("(a - X_train.mean(0)) / (X_train.std(0) + 1e-9)"),
}
LEAKS = {
    "mean of all": "X = (X - X.mean()) / X.std()" + SPLIT,
    "mean of each pixel": "X = (X - X.mean(0)) / (X.std(0) + 1e-9)" + SPLIT,
    "scaler": "X = StandardScaler().fit_transform(X.reshape(len(X), -1) / 255)" + SPLIT,
    "PCA": "X = PCA(10).fit_transform(X.reshape(len(X), -1) / 255)" + SPLIT,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("images")
    for name, shape in SHAPES.items():
        x, y = images(shape=shape)
        np.savez(folder / f"{name}.npz", x=x, y=y, names=["a", "b", "c"])
    return folder


def faults(folder, shape, split, work=FIT, test=TEST):
    assignment = assignment_on({"file": f"{shape}.npz", "target": "y"}, partitions=True)
    return faults_in(folder, assignment, READ.format(shape) + split, work, test)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("style", SOUND)
def test_sound_work_passes(folder, shape, style):
    assert faults(folder, shape, SOUND[style]) == set()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("style", LEAKS)
def test_statistics_of_all_images_are_a_leak(folder, shape, style):
    assert faults(folder, shape, LEAKS[style]) == {"no_leakage fail 1"}


def test_one_test_image_is_known(folder):
    work = FIT + "\nmodel.predict(flat(X_test[:1]))"
    assert faults(folder, "wide", SOUND["over 255"], work) == {"test_once fail 2"}


def test_mirrored_copies_of_training_images_pass(folder):
    work = "X_train, y_train = np.r_[X_train, X_train[:, :, ::-1]], np.r_[y_train, y_train]\n" + FIT
    assert faults(folder, "wide", SOUND["over 255"], work) == set()
