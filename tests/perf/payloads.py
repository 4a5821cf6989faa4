"""The data that a benchmark moves, renewed for each round and checked after the last."""

import numpy as np

from ..data import pattern, untouched


class OneWay:
    """Data that PE 0 alone moves, to or from the next PE."""

    def __init__(self, pe, sweep, count, reads=False, dtype=np.uint8):
        self._pe, self._reads, self._round = pe, reads, 0
        self.dest, self.source = sweep.buffers(count, dtype)

    def _pattern(self, rank, round):
        return pattern(self.source.size, rank, round, self.source.dtype)

    def renew(self):
        self._round += 1
        if self._reads:
            self.dest.reset()
        else:
            self.source[:] = self._pattern(0, self._round)

    def reference_ends(self):
        """Dest and source for plain loads and stores, or None if those cannot reach the peer."""
        remote = (self.source if self._reads else self.dest.array).on(self._pe.next)
        if remote is None:
            return None
        return (self.dest.array, remote) if self._reads else (remote, self.source)

    def check(self, moved=slice(None)):
        """`moved` selects the elements that were meant to move."""
        __tracebackhide__ = True
        pe, peer = self._pe, 1 % self._pe.n_pes
        pe.synchronize()
        self._round = pe.comm.bcast(self._round)
        if pe.rank != (0 if self._reads else peer):
            self.dest.assert_untouched()
        else:
            sent = self._pattern(*((peer, 0) if self._reads else (0, self._round)))
            expected = untouched(sent.size, sent.dtype)
            expected[moved] = sent[moved]
            self.dest.assert_holds(expected)


class Together:
    """Data that all PEs move at once. Each round has new sources and a clean dest."""

    def __init__(self, pe, sweep, count, dtype=np.uint8, also_zeroed=()):
        self._pe, self._round, self._also_zeroed = pe, 0, also_zeroed
        self.dest, self.source = sweep.buffers(count, dtype)

    def source_of(self, rank):
        return pattern(self.source.size, rank, self._round, self.source.dtype)

    def renew(self):
        self._pe.synchronize()
        self._round += 1
        self.source[:] = self.source_of(self._pe.rank)
        self.dest.reset()
        for array in self._also_zeroed:
            array[:] = 0
        self._pe.synchronize()
