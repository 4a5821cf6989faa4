import pytest
import torch

from pytest_rocshmem import HostCodeError

TOKENS, TOP_K, HIDDEN, EXPERTS_PER_PE = 6, 2, 256, 3

# Stands in for a model's experts: expert e multiplies by e + 1.
EXPERTS = """
    #include "moe.hpp"
    __global__ void apply(moe::Layer layer, int first_expert) {
      const int expert = layer.expert_of[blockIdx.x];
      moe::Value& value = layer.inbox[blockIdx.x * layer.hidden + threadIdx.x];
      const float factor = first_expert + expert + 1;
      if (expert >= 0) value = __float2bfloat16(__bfloat162float(value) * factor);
    }
"""


def reference(tokens, choices, weights):
    results = (tokens[:, None].float() * (choices[..., None] + 1)).bfloat16()
    return (results * weights[..., None]).sum(1).bfloat16()


def random_inputs(pe, seed):
    torch.manual_seed(1000 * seed + pe.rank)
    weights, choices = torch.rand(TOKENS, pe.n_pes * EXPERTS_PER_PE).topk(TOP_K)
    return torch.randn(TOKENS, HIDDEN).bfloat16(), choices, weights


@pytest.fixture
def moe(kernels):
    module = kernels.load(["src/dispatch.hip", "src/combine.hip"], include_dirs=["include"])
    module["moe::rounds"][...] = 0  # to go with each test's new signals
    return module


@pytest.fixture
def layer(pe, symmetric):
    slots = TOKENS * TOP_K
    return {
        "inbox": symmetric.empty((pe.n_pes, slots, HIDDEN), torch.bfloat16),
        "expert_of": symmetric.empty((pe.n_pes, slots), torch.int32),
        "results": symmetric.empty((slots, HIDDEN), torch.bfloat16),
        "signals": symmetric.zeros((2, pe.n_pes), torch.uint64),
        "tokens": TOKENS,
        "hidden": HIDDEN,
        "experts_per_pe": EXPERTS_PER_PE,
    }


@pytest.fixture
def forward(pe, kernels, moe, layer, stream):
    experts = kernels.compile(EXPERTS, include_dirs=["include"])

    def run(out, tokens, choices, weights):
        moe["moe::dispatch"](layer, tokens, choices, stream)
        rows = layer["expert_of"].size
        experts.apply(layer, pe.rank * EXPERTS_PER_PE, grid=rows, block=HIDDEN, stream=stream)
        moe["moe::combine"](layer, out, weights, stream)

    return run


def test_a_layer_matches_torch(pe, symmetric, forward):
    inputs, out = random_inputs(pe, 0), symmetric.empty((TOKENS, HIDDEN), torch.bfloat16)
    forward(out, *map(symmetric.array, inputs))
    torch.testing.assert_close(torch.from_dlpack(out).cpu(), reference(*inputs))


def test_each_replay_of_a_graph_takes_the_new_inputs(pe, symmetric, stream, moe, forward):
    arrays = list(map(symmetric.array, random_inputs(pe, 0)))
    out = symmetric.empty((TOKENS, HIDDEN), torch.bfloat16)
    with stream.capture() as graph:
        forward(out, *arrays)
    for seed in range(1, 4):
        inputs = random_inputs(pe, seed)
        for array, values in zip(arrays, inputs, strict=True):
            array[...] = values
        graph.launch(stream)
        torch.testing.assert_close(torch.from_dlpack(out).cpu(), reference(*inputs))
    assert moe["moe::rounds"] == 3


def test_the_launcher_refuses_a_layer_with_no_experts(moe, layer, stream):
    with pytest.raises(HostCodeError, match="each PE needs an expert"):
        moe["moe::dispatch"](layer | {"experts_per_pe": 0}, None, None, stream)
