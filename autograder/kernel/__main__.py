"""A kernel that talks over its standard input and output, for where there is no parent to fork from."""

import os

from autograder.kernel.requests import Requests

incoming, outgoing = os.dup(0), os.dup(1)
null = os.open(os.devnull, os.O_RDWR)
os.dup2(null, 0)
os.dup2(null, 1)
requests = Requests()  # Until here, a broken installation can explain itself on standard error.
os.dup2(null, 2)
requests.serve(incoming, outgoing)
