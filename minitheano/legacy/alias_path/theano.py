"""The `theano` that a script finds under `minitheano run`, which puts this folder on its path."""

import os
import sys

# Last on the path, in case minitheano is being run from a clone that is not installed.
sys.path.append(os.path.normpath(os.path.join(__file__, *[os.pardir] * 4)))

import minitheano

del sys.modules["theano"]  # remove this file, so that minitheano can take its place
minitheano.install_as_theano()
