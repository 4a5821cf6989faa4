"""Turns an unchecked kernel that never waits into loops over a workgroup's threads.

A *stop* is a barrier, or a meeting of a wave. The code from one stop to the next is a *stretch*,
and each stretch becomes a loop, which LLVM can vectorize. No thread needs a stack of its own.

    tile[t] = in[i];                      for (t...) tile[t] = in[i];
    __syncthreads();               ->
    out[i] = tile[last - t];              for (t...) out[i] = tile[last - t];

`planning` leads through the other files: `body` reads the kernel, `hazards` says whether it may run
like this, `stops` finds the order of the stretches, `resuming` lets a thread go on from a stop, and
`stretches` writes the loops. `masked_stores` comes after the optimizer.
"""
