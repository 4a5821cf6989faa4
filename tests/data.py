"""Data that differs by PE, position and round, and destinations with guards around them."""

from functools import cache

import numpy as np

GUARD_BYTES = 64
UNTOUCHED = 0xEE

_PERIOD = 65_521  # a prime, so that no copy at a power-of-two distance looks right
_NOISE = np.random.default_rng(1).integers(0, UNTOUCHED, _PERIOD, dtype=np.uint8)


def pattern(count, rank, round=0, dtype=np.uint8):
    """Arbitrary bits. No byte is UNTOUCHED, and each differs from any other PE's at its place."""
    nbytes = count * np.dtype(dtype).itemsize
    start = round * 7919 % _PERIOD
    period = _two_periods(rank)[start : start + min(nbytes, _PERIOD)]
    return np.tile(period, -(-nbytes // _PERIOD))[:nbytes].view(dtype)


@cache
def _two_periods(rank):
    return np.tile((_NOISE.astype(int) + rank) % UNTOUCHED, 2).astype(np.uint8)


def untouched(count, dtype=np.uint8):
    return np.full(count * np.dtype(dtype).itemsize, UNTOUCHED, np.uint8).view(dtype)


def assert_same(pe, actual, expected, what="the data", array=None):
    """Compare bit for bit, and say briefly where they differ. `actual` is a copy of `array`."""
    __tracebackhide__ = True
    array = actual if array is None else array
    actual = np.ascontiguousarray(actual)
    expected = np.broadcast_to(np.asarray(expected, actual.dtype), actual.shape)
    bits = f"u{actual.itemsize}"
    bad = (actual.view(bits) != expected.view(bits)).ravel()
    if bad.any():
        first = int(bad.argmax())
        knows_writer = hasattr(array, "last_writer")
        writer = knows_writer and array.last_writer(np.unravel_index(first, array.shape))
        raise AssertionError(
            f"PE {pe.rank}: {what} is wrong in {np.count_nonzero(bad)} of {bad.size} elements. "
            f"The first is at index {first}: {actual.flat[first]}, not {expected.flat[first]}."
            + (f" It was last changed by {writer}." if writer else "")
        )


class Guarded:
    """`count` elements to be written, `offset` bytes off alignment, with guard bytes around."""

    def __init__(self, pe, allocator, count, dtype=np.uint8, offset=0):
        self._pe, self._dtype = pe, np.dtype(dtype)
        start = GUARD_BYTES + offset
        self._inside = slice(start, start + count * self._dtype.itemsize)
        self.whole = allocator.full(self._inside.stop + GUARD_BYTES, UNTOUCHED, np.uint8)
        self.array = self.whole[self._inside].view(dtype)

    def reset(self):
        self.whole[:] = UNTOUCHED

    def read(self):
        """The elements, once the guards are found whole."""
        __tracebackhide__ = True
        whole = self.whole.numpy()
        self._check_guards(whole)
        return whole[self._inside].view(self._dtype)

    def assert_guards_whole(self):
        __tracebackhide__ = True
        self._check_guards(self.whole)

    def _check_guards(self, whole):
        __tracebackhide__ = True
        guards = {"before": slice(self._inside.start), "after": slice(self._inside.stop, None)}
        for side, guard in guards.items():
            what = f"the guard {side} dest"
            assert_same(self._pe, whole[guard], UNTOUCHED, what, self.whole[guard])

    def assert_holds(self, expected, what="dest"):
        __tracebackhide__ = True
        assert_same(self._pe, self.read(), np.ravel(expected), what, self.array)

    def assert_untouched(self):
        __tracebackhide__ = True
        assert_same(self._pe, self.read().view(np.uint8), UNTOUCHED, "a dest that nobody wrote to")


def shifted(allocator, values, offset):
    """`values` on the device, `offset` bytes off alignment."""
    if not offset:
        return allocator.array(values)
    padded = np.concatenate([untouched(offset), values.view(np.uint8)])
    return allocator.array(padded)[offset:].view(values.dtype)
