"""Puts on streams, shared by the test and the benchmark, and the variables that steer them."""

import os

import numpy as np
import pytest

from .data import Guarded, pattern, untouched


def _number_from(name, default, least, end=None):
    text = os.environ.get(name, "").strip()
    if not text:
        return default
    if not text.isdecimal() or int(text) < least or (end is not None and int(text) >= end):
        allowed = f"{least} or more" if end is None else f"from {least} to {end - 1}"
        pytest.fail(f"{name}={text!r} is not valid: it must be a number, {allowed}", pytrace=False)
    return int(text)


def configured_streams(streams):
    count = _number_from("ROCSHMEM_TEST_NUM_STREAMS", 1, least=1)
    use_default = _number_from("ROCSHMEM_TEST_USE_DEFAULT_STREAM", 0, least=0)
    return [streams.default] if use_default else streams(count)


def configured_target(pe):
    """None means that each PE puts to the next."""
    return _number_from("ROCSHMEM_TEST_PUTMEM_TARGET", None, least=0, end=pe.n_pes)


class StreamPuts:
    """Every PE puts one message on each stream, into a slot of its own on the target."""

    def __init__(self, pe, symmetric, streams, nbytes, target=None):
        self._pe, self._streams, self._nbytes, self._target = pe, streams, nbytes, target
        self._source = symmetric.empty((len(streams), nbytes), np.uint8)
        self._dest = Guarded(pe, symmetric, pe.n_pes * self._source.size)
        self._slots = self._dest.array.reshape(pe.n_pes, len(streams), nbytes)[pe.rank]
        self._round = 0
        self.renew()

    def _target_of(self, sender):
        return (sender + 1) % self._pe.n_pes if self._target is None else self._target

    def _messages_of(self, sender):
        return pattern(self._source.size, sender, self._round).reshape(self._source.shape)

    def renew(self):
        """New messages and a clean dest, so that earlier puts cannot stand in for the next."""
        self._pe.synchronize()
        self._round += 1
        self._source[:] = self._messages_of(self._pe.rank)
        self._dest.reset()
        self._pe.synchronize()

    def enqueue(self):
        target = self._target_of(self._pe.rank)
        for index, stream in enumerate(self._streams):
            self._pe.put(self._slots[index], self._source[index], target, stream=stream)

    def check(self):
        __tracebackhide__ = True
        for stream in self._streams:
            self._pe.quiet(stream=stream)
        self._pe.synchronize()
        nothing = untouched(self._source.size).reshape(self._source.shape)
        self._dest.assert_holds(
            [
                self._messages_of(sender) if self._target_of(sender) == self._pe.rank else nothing
                for sender in range(self._pe.n_pes)
            ]
        )
