import numpy as np
import pytest

from autograder.model import evidence_file
from autograder.model.events import FitEvent, Gap, PredictEvent, Snapshot, SplitEvent
from autograder.model.questions import TaskQuestions
from autograder.model.values import Values
from tests.support.recording import record

torch = pytest.importorskip("torch")

SETUP = """
import copy, io, torch
from torch import nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, Dataset, Subset, TensorDataset, random_split
torch.set_num_threads(1)
torch.manual_seed(0)
X = torch.stack([torch.arange(40.0) / 40, torch.rand(40)], dim=1)
y = torch.arange(40) % 3
train, held = slice(0, 30), slice(30, 40)

def network(hidden=4):
    return nn.Sequential(nn.Linear(2, hidden), nn.Tanh(), nn.Linear(hidden, 3))

def fit(model, epochs=3, each=lambda: None, lr=0.05, **loading):
    optimiser = torch.optim.Adam(model.parameters(), lr=lr)
    for _ in range(epochs):
        for xb, yb in DataLoader(TensorDataset(X[train], y[train]), 8, shuffle=True, **loading):
            optimiser.zero_grad()
            nn.CrossEntropyLoss()(model(xb), yb).backward()
            optimiser.step()
        each()
    return model

model = network()
sgd = torch.optim.SGD(model.parameters(), lr=0.1)
"""
TRAIN, HELD = list(range(30)), list(range(30, 40))


class Run:
    def __init__(self, *cells, names=()):
        questions = {"1": TaskQuestions(names=list(names))}
        self.evidence = record("# Task 1" + SETUP, *cells, questions=questions)
        assert self.of(Gap) == []
        self.fits, self.predictions = self.of(FitEvent), self.of(PredictEvent)
        self.values = Values(self.of(Snapshot)[0].values, self.evidence.arrays)

    def of(self, kind):
        return [event for event in self.evidence.log.events if isinstance(event, kind)]

    def rows(self, *events):
        """The first feature tells a row's place in X."""
        return sorted(
            round(value * 40) for event in events for value in self.evidence.table(event.rows)[:, 0]
        )


@pytest.mark.parametrize(
    "training",
    [
        "fit(model)",
        "fit(model, 1, num_workers=1, persistent_workers=True, timeout=5)",
        """
        for _ in range(3):
            F.cross_entropy(model(X[train]), y[train]).backward()
            for p in model.parameters():
                p.data -= 0.1 * p.grad
                p.grad = None
        """,
        """
        for start in (0, 10, 20):
            F.cross_entropy(model(X[start : start + 10]), y[start : start + 10]).backward()
        sgd.step()
        """,
        """
        gradients = torch.autograd.grad(model(X[train]).pow(2).sum(), list(model.parameters()))
        with torch.no_grad():
            for p, gradient in zip(model.parameters(), gradients):
                p -= 0.01 * gradient
        """,
        """
        for row, label in zip(X[train], y[train]):
            sgd.zero_grad()
            F.cross_entropy(model.forward(row), label).backward()
            sgd.step()
        """,
        """
        for _ in range(2):
            F.cross_entropy(model(X[train]), y[train]).backward()
            sgd.step()
            model[0].weight.data.clamp_(-0.3, 0.3)
        """,
    ],
    ids=["loader", "workers", "by hand", "accumulated", "autograd.grad", "row by row", "clamped"],
)
def test_the_steps_between_two_predictions_are_one_fit(training):
    run = Run(training, "model(X[held])")
    [fit], [prediction] = run.fits, run.predictions
    assert (run.rows(fit), fit.cell, fit.continues) == (TRAIN, 2, None)
    assert (run.rows(prediction), prediction.fit, prediction.cell) == (HELD, fit.id, 3)


def test_a_closure_trains():
    run = Run("""
        lbfgs = torch.optim.LBFGS(model.parameters(), max_iter=5, line_search_fn="strong_wolfe")
        def closure():
            lbfgs.zero_grad()
            loss = F.cross_entropy(model(X[train]), y[train])
            loss.backward()
            return loss
        lbfgs.step(closure)
        model(X[held])
    """)
    assert run.rows(run.fits[-1]) == TRAIN
    assert run.predictions[-1].fit == run.fits[-1].id


def test_targets_stay_with_their_rows():
    run = Run("fit(model)", "F.cross_entropy(model(X[held]), y[held])")
    for event in (*run.fits, *run.predictions):
        places = np.round(run.evidence.table(event.rows)[:, 0] * 40)
        assert np.array_equal(run.evidence.table(event.target)[:, 0], places % 3)


@pytest.mark.parametrize(
    "look",
    [
        "model(X[held])",
        "with torch.no_grad(): model(X[held])",
        "with torch.inference_mode(): [model(xb) for xb in DataLoader(X[held], 4)]",
        "[model(row) for row in X[held]]",
        "model(X[held].reshape(2, 5, 2))",
        "F.cross_entropy(model(X[held]), y[held]).backward()",
        "x = X[held].clone().requires_grad_(); torch.autograd.grad(model(x).sum(), x)",
    ],
)
def test_a_look_each_epoch_sees_a_new_state_and_fits_nothing(look):
    run = Run(f"def look():\n    {look}\nfit(model, 3, look)")
    assert [run.rows(fit) for fit in run.fits] == [TRAIN] * 3
    assert [fit.continues for fit in run.fits] == [None, run.fits[0].id, run.fits[1].id]
    assert [(p.fit, run.rows(p)) for p in run.predictions] == [(fit.id, HELD) for fit in run.fits]


def test_only_the_rows_in_the_loss_are_fitted():
    run = Run("F.cross_entropy(model(X)[train], y[train]).backward(); sgd.step()")
    assert (run.rows(*run.fits), run.rows(*run.predictions)) == (TRAIN, HELD)


def test_a_step_may_come_in_a_later_cell():
    run = Run("loss = F.cross_entropy(model(X[held]), y[held])", "loss.backward()", "sgd.step()")
    assert run.rows(*run.fits) == HELD


def test_rows_that_enter_only_through_a_derivative_are_fitted():
    run = Run("""
        x = X[held].clone().requires_grad_()
        slope, = torch.autograd.grad(model(x).sum(), x, create_graph=True)
        (F.cross_entropy(model(X[train]), y[train]) + slope.pow(2).mean()).backward()
        sgd.step()
    """)
    assert [run.rows(fit) for fit in run.fits] == [HELD, TRAIN]
    assert run.fits[1].continues == run.fits[0].id


def test_the_same_weights_are_one_state_wherever_they_are():
    run = Run("""
        saved = []
        fit(model, 3, lambda: saved.append((copy.deepcopy(model.state_dict()), copy.deepcopy(model))))
        weights, twin = saved[1]
        model.load_state_dict(weights)
        file = io.BytesIO(); torch.save(twin, file); file.seek(0)
        loaded = torch.load(file, weights_only=False)
        for same in (model, twin, loaded, nn.Sequential(model, nn.Softmax(1)), model[:2]):
            same(X[held])
    """)
    assert [prediction.fit for prediction in run.predictions] == [run.fits[1].id] * 5


def test_the_same_training_repeated_is_the_same_state():
    cell = "torch.manual_seed(1); fit(network())(X[held])"
    first, second = Run(cell, cell).predictions
    assert first.fit == second.fit is not None


def test_fresh_weights_forget_earlier_rows_and_pruned_ones_do_not():
    run = Run(
        "fit(model)(X[held])\nmodel[0].weight.data[0, 0] = 0\nmodel(X[held])",
        "model[0].reset_parameters(); model[2].reset_parameters(); fit(model)",
    )
    assert [fit.continues for fit in run.fits] == [None, run.fits[0].id, None]
    assert [prediction.fit for prediction in run.predictions] == [fit.id for fit in run.fits[:2]]


def test_a_configuration_is_the_layers_and_the_optimiser_as_set_up():
    run = Run(
        "fit(network()); fit(network(), epochs=1); fit(network(5)); fit(network(), lr=0.01)",
        """
        schedule = torch.optim.lr_scheduler.StepLR(sgd, 1)
        for _ in range(2):
            F.cross_entropy(model(X[train]), y[train]).backward(); sgd.step(); schedule.step()
            model(X[held])
        """,
    )
    configs = [fit.config for fit in run.fits]
    assert [configs.index(config) for config in configs] == [0, 0, 2, 3, 4, 4]


@pytest.mark.parametrize("call", ["net", "net.forward", "(lambda x: net.out(net.hidden(x).relu()))"])
def test_inner_layers_are_not_models(call):
    run = Run(f"""
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.hidden, self.out = nn.Linear(2, 4), nn.Linear(4, 3)
            def forward(self, x):
                x = self.hidden(x).relu()
                return self.out(x)
        net = Net()
        adam = torch.optim.Adam(net.parameters())
        for _ in range(2):
            F.cross_entropy({call}(X[train]), y[train]).backward(); adam.step()
        with torch.no_grad():
            {call}(X[held])
    """)
    [fit], [prediction] = run.fits, run.predictions
    assert (run.rows(fit), run.rows(prediction), prediction.fit) == (TRAIN, HELD, fit.id)
    assert run.evidence.table(prediction.output).shape == (10, 3)


def test_separate_tables_and_repeats_are_not_merged():
    run = Run("next(iter(DataLoader(X, 8))); model(X[train]); model(X[held]); model(X[held])")
    assert [run.rows(prediction) for prediction in run.predictions] == [TRAIN, HELD, HELD]


@pytest.mark.parametrize(
    "data",
    [
        "data = TensorDataset(X, y)",
        "data = list(zip(X, y))",
        """
        class Rows(Dataset):
            def __init__(self): self.y, self.X = y, X
            def __len__(self): return 40
            def __getitem__(self, i): return self.X[i] + torch.randn(2), self.y[i]
        data = Rows()
        """,
        """
        class Rows(Dataset):
            def __len__(self): return 40
            def __getitem__(self, i): return {"x": X[i].numpy(), "y": int(y[i])}
        data = Rows()
        """,
    ],
)
def test_splits_and_loaders_keep_their_rows(data):
    splitting = "a, b, c = random_split(data, [5, 30, 5]); loader = DataLoader(Subset(b, [3, 1]), 2)"
    run = Run(data, splitting, names=["b", "loader"])
    [split] = run.of(SplitEvent)
    assert run.rows(split) == TRAIN + HELD
    part, loader = run.values["b"], run.values["loader"]
    assert list(run.evidence.arrays[split.parts[0]]) == part.indices
    assert np.allclose(part.features[:, 0] * 40, part.indices)
    assert np.array_equal(part.target, np.array(part.indices) % 3)
    assert np.array_equal(loader.features, part.features[[3, 1]])


def test_describes_modules_tensors_and_optimisers():
    run = Run("fit(model); loss = model(X).sum()", names=["model", "X", "loss", "sgd"])
    model = run.values["model"]
    assert [layer.kind for layer in model.layers] == ["Linear", "Tanh", "Linear"]
    assert (model.parameter_count, model.layers[0].out_features, model.fit) == (27, 4, run.fits[0].id)
    assert model.layers[2].weight.shape == (3, 4)
    assert (run.values["X"].dtype, type(run.values["loss"])) == (np.float32, float)
    assert (run.values["sgd"].kind, run.values["sgd"].lr) == ("SGD", 0.1)


def test_recording_changes_no_result_and_draws_no_random_number():
    code = """
class Noisy(Dataset):
    def __len__(self): return 40
    def __getitem__(self, i): return X[i] + torch.randn(2), y[i]
random_split(Noisy(), [30, 10])
net = fit(nn.Sequential(nn.LazyLinear(4), nn.BatchNorm1d(4), nn.Dropout(), nn.Linear(4, 3)))
results += [net(X).detach(), torch.rand(3), torch.func.vmap(torch.func.jacrev(model))(X).detach()]
results += [model.bfloat16()(X.bfloat16()).detach()]
"""
    plain, recorded = [], []
    exec(SETUP + code, {"results": plain})
    evidence = record(SETUP + code, namespace={"results": recorded})
    assert all(torch.equal(a, b) for a, b in zip(plain, recorded, strict=True))
    assert {event.kind for event in evidence.log.events} == {"split", "fit", "predict"}


def test_evidence_does_not_grow_with_the_steps():
    short, long = (len(evidence_file.dumps(Run(f"fit(model, {n})(X[held])").evidence)) for n in (1, 250))
    assert long < short + 200


def test_a_loader_that_depends_on_its_workers_keeps_them():
    seen = []
    code = """
        from torch.utils.data import DataLoader, IterableDataset, get_worker_info
        class Numbered(IterableDataset):
            def __iter__(self):
                yield get_worker_info().id
        seen += map(int, DataLoader(Numbered(), num_workers=2))
    """
    record(code, namespace={"seen": seen})
    assert seen == [0, 1]
