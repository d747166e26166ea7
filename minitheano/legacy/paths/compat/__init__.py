"""Theano's `compat` package, which once bridged versions of Python."""

from collections import OrderedDict

from minitheano.messages.public import publish_package

from . import python2x

izip, imap = zip, map

publish_package(__name__)
