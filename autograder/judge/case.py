"""The earlier name of `RecordedRun`."""

from autograder.judge.recorded_run import RecordedRun

Case = RecordedRun
