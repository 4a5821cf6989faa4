import numpy as np
import pytest

pytestmark = pytest.mark.pes(2, 4)

TOKENS, HIDDEN, EXPERTS_PER_PE = 24, 96, 2


@pytest.fixture
def tokens(pe):
    """Those of all PEs."""
    return np.random.default_rng(0).random((pe.n_pes, TOKENS, HIDDEN), dtype=np.float32)


@pytest.fixture
def dispatch(pe, symmetric, device, kernels, tokens):
    def run(experts, capacity):
        inboxes = symmetric.zeros((EXPERTS_PER_PE, capacity, HIDDEN), np.float32)
        counts = symmetric.zeros(EXPERTS_PER_PE, np.int64)
        own = symmetric.array(tokens[pe.rank]), device.array(experts[pe.rank], np.int32)
        sizes = TOKENS, HIDDEN, EXPERTS_PER_PE, capacity
        kernel = kernels.load("dispatch.hip").dispatch
        kernel(inboxes, counts, *own, *sizes, grid=TOKENS // 4, block=4 * pe.wave_size)
        pe.synchronize()
        return inboxes.numpy(), counts.numpy()

    return run


def rows(matrix):
    """Tokens arrive in any order."""
    return sorted(map(tuple, matrix))


def test_each_token_reaches_its_expert(pe, dispatch, tokens):
    experts = np.random.default_rng(1).integers(pe.n_pes * EXPERTS_PER_PE, size=(pe.n_pes, TOKENS))
    inboxes, counts = dispatch(experts, capacity=pe.n_pes * TOKENS)
    for index, (inbox, count) in enumerate(zip(inboxes, counts, strict=True)):
        assert rows(inbox[:count]) == rows(tokens[experts == pe.rank * EXPERTS_PER_PE + index])


def test_a_full_expert_drops_tokens(pe, dispatch, tokens):
    inboxes, counts = dispatch(np.zeros((pe.n_pes, TOKENS)), capacity=5)
    assert not inboxes[1].any(), "the next expert's inbox was overwritten"
    if pe.rank == 0:
        assert counts[0] == pe.n_pes * TOKENS
        assert len(set(rows(inboxes[0])) & set(rows(tokens.reshape(-1, HIDDEN)))) == 5
