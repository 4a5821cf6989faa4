"""Which kernels run as loops. One that may wait must not, or it would never end."""

import numpy as np
import pytest

pytestmark = [pytest.mark.pes(1), pytest.mark.rocshmem(check="off")]

HEAD = "(int* p, int* q, int n) { __shared__ int s[256]; const int t = threadIdx.x;"
LOOPS = {
    "early_return": "if (t >= n) return; s[t] = 1; __syncthreads(); p[t] = s[0];",
    "barrier_in_loop": "while (n--) { s[t] = n; __syncthreads(); p[t] += s[0]; __syncthreads(); }",
    "uniform_branch": "if (blockIdx.x < n) __syncthreads(); p[t] = 1;",
    "bound_read_before": "for (int i = 0, end = q[t]; i < end; ++i) p[t] += i;",
    "atomics": "for (int i = t; i < n; i += 64) atomicAdd(p + q[i], 1);",
    "ticket": "p[atomicAdd(q, 1)] = t;",
    "math": "p[t] = expf(q[t]);",
}
LANES = {
    "divergent_barrier": "if (t < n) __syncthreads(); p[t] = 1;",
    "divergent_rounds": "for (int i = t; i < n; i += 64) __syncthreads(); p[t] = 1;",
    "barrier_by_data": "if (*q) __syncthreads(); p[t] = 1;",
    "shuffle": "p[t] = __shfl_xor(t, 1);",
    "printing": 'if (n < 0) printf("%d", t);',
    "asserting": "assert(t < n);",
    "endless": "for (;;) p[t] = 1;",
    "large_array": "int own[4096]; own[q[t]] = 1; p[t] = own[n];",
    "growing_stack": "int* own = (int*)__builtin_alloca(n); own[t] = 1; p[t] = own[1];",
    "many_accesses": "".join(f"atomicMax(p + {i} * n, t);" for i in range(65)),
}
# Thread 0 waits for the last one. The stores may be to the flag, which keeps its load in the loop.
SPINS = {
    "volatile": "while (!*(volatile int*)q) {}",
    "atomic": "while (!atomicAdd(q, 0)) {}",
    "plain": "while (!*q) ++p[n];",
    "returning": "for (;; ++p[n]) if (*q) return;",
    "remembered": "for (bool seen = false; !seen; ++p[n]) if (*q) seen = true;",
    "jumping": "again: ++p[n]; if (!*q) goto again; if (++n < 2) goto again;",
}


@pytest.fixture(scope="module")
def module(kernels):
    spins = {name: f"if (t == 255) *q = 1; if (t == 0) {{ {one} }}" for name, one in SPINS.items()}
    bodies = (LOOPS | LANES | spins).items()
    return kernels.compile(
        "".join(f"__global__ void k_{name}{HEAD}{one}}}" for name, one in bodies)
    )


@pytest.mark.parametrize("name", LOOPS | LANES)
def test_only_kernels_that_never_wait_run_as_loops(module, runs_as_loops, name):
    assert runs_as_loops(module[f"k_{name}"]) == (name in LOOPS)


@pytest.mark.parametrize("name", SPINS)
def test_a_thread_may_spin_for_a_later_one(module, device, name):
    flag = device.zeros(1, "i4")
    module[f"k_{name}"](device.zeros(2, "i4"), flag, 0, block=256)
    assert flag == 1


def test_a_thread_keeps_the_order_of_its_own_accesses(kernels, device):
    """The two pointers are the same, which LLVM cannot know."""
    text = """__global__ void k(int* a, int* b, int* out) {
      const int t = threadIdx.x, odd = b[2 * t + 1];
      a[2 * t] = t;
      out[t] = odd + b[2 * t];
    }"""
    pairs, out = device.full(512, 1000, "i4"), device.zeros(256, "i4")
    kernels.compile(text).k(pairs, pairs, out, block=256)
    np.testing.assert_array_equal(out, 1000 + np.arange(256))


def test_threads_do_not_share_a_private_array(kernels, device):
    text = """__global__ void k(int* out, int at) {
      int own[2] = {};
      own[at] = threadIdx.x;
      out[threadIdx.x] = own[1 - at] + own[1];
    }"""
    out = device.zeros(256, "i4")
    kernels.compile(text).k(out, 1, block=256)
    np.testing.assert_array_equal(out, np.arange(256))
