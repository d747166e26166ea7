"""Theano's `printing` module. Most definitions are in `minitheano.study`."""

from typing import TYPE_CHECKING

from minitheano.messages.public import publish
from minitheano.ops.elementwise.probes import Print

if TYPE_CHECKING:  # these load on first use: see messages/public.py
    from minitheano.study.draw import pydotprint
    from minitheano.study.text import debugprint, pp
    from minitheano.study.text import pp as pprint

publish(__name__)
