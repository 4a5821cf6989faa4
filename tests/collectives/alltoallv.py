"""Lays out the blocks of an alltoallv, and works out its result."""

import numpy as np


class Plan:
    """`counts[i, j]` elements go from member i to member j. Blocks have gaps between them."""

    def __init__(self, counts):
        self.counts = counts
        self._source_offsets = np.cumsum(counts + 1, axis=1) - counts
        # In the opposite order, so that neither table can stand in for the other.
        self._dest_offsets = np.cumsum(counts[::-1] + 2, axis=0)[::-1] - counts

    def tables(self, rank):
        dest = self.counts[:, rank], self._dest_offsets[:, rank]
        return np.array([*dest, self.counts[rank], self._source_offsets[rank]], np.uint64)

    def deliver(self, dest, sources, rank):
        for sender, source in enumerate(sources):
            count, start = self.counts[sender, rank], self._source_offsets[sender, rank]
            dest[self._dest_offsets[sender, rank] :][:count] = source[start:][:count]


def room_for(largest_count, n_pes):
    return (largest_count + 2) * n_pes + 1
