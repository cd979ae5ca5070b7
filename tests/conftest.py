import os

from hypothesis import HealthCheck, settings

from autograder.kernel import recorder

os.environ["MPLBACKEND"] = "agg"
# Before any test module imports a library's functions by name.
recorder.prepare()

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
