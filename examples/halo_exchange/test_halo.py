import numpy as np
import pytest

pytestmark = pytest.mark.pes(2, 3)

ROWS, WIDTH = 4, 100


@pytest.fixture
def grid(pe):
    """The whole grid, which is the same on every PE."""
    return np.random.default_rng(0).random((pe.n_pes * ROWS, WIDTH), dtype=np.float32)


@pytest.fixture
def tile(pe, symmetric, grid):
    """This PE's rows, with room for a halo above and below."""
    return symmetric.array(np.pad(np.split(grid, pe.n_pes)[pe.rank], [(1, 1), (0, 0)]))


def test_halos_hold_the_neighbours_edges(pe, kernels, grid, tile):
    kernels.load("halo.hip").exchange_halos(tile, ROWS, WIDTH, block=64)
    pe.synchronize()
    np.testing.assert_array_equal(tile[0], grid[pe.prev * ROWS + ROWS - 1])
    np.testing.assert_array_equal(tile[-1], grid[pe.next * ROWS])


def test_steps_match_one_big_grid(pe, symmetric, stream, kernels, grid, tile):
    module, spare = kernels.load("halo.hip"), symmetric.zeros(tile.shape, np.float32)
    for _ in range(5):
        module.exchange_halos(tile, ROWS, WIDTH, block=64, stream=stream)
        module.diffuse(spare, tile, WIDTH, grid=ROWS, block=64, stream=stream)
        tile, spare = spare, tile
        grid = sum(np.roll(grid, shift, axis) for shift in (-1, 1) for axis in (0, 1)) / 4
    pe.synchronize()
    np.testing.assert_allclose(tile[1:-1], np.split(grid, pe.n_pes)[pe.rank], rtol=1e-5)
