"""Seeds the generators that a notebook leaves unseeded. A fork would give every kernel the parent's."""

import random
import sys

import numpy as np

from autograder.kernel.recorder.patching import when_imported

_SEEDS_AT_ONCE = ("sklearn.", "xgboost.", "numpy.random._pickle")


def seed_generators(seed: int) -> None:
    # Derived, so that a job's seed of 42 cannot stand in for a forgotten `np.random.seed(42)`.
    entropy = random.Random(f"autograder {seed}")
    random.seed(entropy.getrandbits(64))
    np.random.seed(entropy.getrandbits(32))
    torch_seed = entropy.getrandbits(63)
    when_imported("torch", lambda torch: torch.default_generator.manual_seed(torch_seed))

    # `RandomState(seed)` takes entropy and discards it. A reused fit takes none, so libraries have their own.
    for_libraries = random.Random(f"autograder libraries {seed}")

    def randbits(count: int) -> int:
        caller = str(sys._getframe(1).f_globals.get("__name__"))
        return (for_libraries if caller.startswith(_SEEDS_AT_ONCE) else entropy).getrandbits(count)

    # Where `default_rng()` and `RandomState()` get their entropy.
    vars(np.random.bit_generator).update(randbits=randbits)
