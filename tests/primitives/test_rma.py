"""put and get, and p and g."""

import pytest

from ..element_types import ALL, BY_NAME, defines_with
from ..scopes import Form, Scope, cases, swept
from .rma import Operation, check_ring

pytestmark = pytest.mark.primitives

MEBI = 1 << 20
UPSTREAM_GRID = swept(
    (Scope.thread, 1, 1, MEBI),
    (Scope.thread, 1, 1024, 512),
    (Scope.thread, 8, 1, MEBI),
    (Scope.thread, 16, 128, 8),
    (Scope.thread, 32, 256, 512),
    (Scope.thread, 64, 1024, 8),
    (Scope.wg, 1, 64, MEBI),
    (Scope.wg, 2, 64, MEBI),
    (Scope.wg, 16, 64, 8),
    (Scope.wave, 1, 64, MEBI),
    (Scope.wave, 2, 64, MEBI),
    (Scope.wave, 2, 128, MEBI),
    (Scope.wave, 16, 128, 8),
)
CONTEXTS = [Form.default, Form.created, Form.team]
each_operation = cases("operation", Operation)
each_scope = cases("scope", Scope)


@cases("scope, grid, block, nbytes", UPSTREAM_GRID)
@each_operation
def test_transfer(check_transfer, operation, scope, grid, block, nbytes):
    check_transfer(operation, scope, grid, block, nbytes)


@cases("grid, block, nbytes", swept((4, 128, 1024), (16, 256, 1024)))
@each_operation
def test_on_a_team_context(check_transfer, pe, operation, grid, block, nbytes):
    team = pe.world.split_strided(0, 1, pe.n_pes)
    check_transfer(operation, Scope.thread, grid, block, nbytes, form=Form.team, team=team)


@cases("form", CONTEXTS)
@each_scope
@each_operation
def test_on_a_context(check_transfer, operation, scope, form):
    check_transfer(operation, scope, 3, 96, 257, form=form)


@pytest.mark.pes(4)
@each_scope
@each_operation
def test_a_team_context_numbers_pes_as_its_team_does(check_transfer, pe, uses, operation, scope):
    if scope is not Scope.thread:
        uses("team context")
    odd = pe.world.split_strided(1, 2, 2)
    check_transfer(operation, scope, 2, 64, 33, form=Form.team, team=odd)


@pytest.mark.rocshmem(env={"ROCSHMEM_MAX_NUM_CONTEXTS": 64})
@each_operation
def test_a_context_for_each_of_64_workgroups(check_transfer, operation):
    check_transfer(operation, Scope.thread, 64, 1024, 8, form=Form.created)


@cases(
    "scope, form", [(Scope.thread, Form.plain), (Scope.wave, Form.created), (Scope.wg, Form.team)]
)
@cases("element", ALL)
@each_operation
def test_typed(check_transfer, uses, operation, element, scope, form):
    uses(f"rocshmem_{element.name}_put")
    check_transfer(operation, scope, 2, 64, 37, element, form)


@cases("nbytes", [0, 3, 255, 4099])
@each_scope
@each_operation
def test_odd_size(check_transfer, operation, scope, nbytes):
    check_transfer(operation, scope, 2, 64, nbytes)


@cases("source_offset, dest_offset", [(1, 1), (1, 0), (0, 1), (4, 8), (7, 13)])
@each_scope
@each_operation
def test_exactly_the_32_misaligned_bytes_change(
    check_transfer, operation, scope, source_offset, dest_offset
):
    block = 1 if scope is Scope.thread else 32
    check_transfer(operation, scope, 1, block, 32, offsets=(source_offset, dest_offset))


@cases("block", [1, 7, 33, 65, 100])
@cases("scope", [Scope.wave, Scope.wg])
@each_operation
def test_partial_wave(check_transfer, operation, scope, block):
    check_transfer(operation, scope, 2, block, 1001)


@pytest.mark.pes(1, 3, 4, 8)
@each_scope
@each_operation
def test_ring(check_transfer, operation, scope):
    check_transfer(operation, scope, 2, 64, 1001)


@pytest.fixture(params=[Operation.put, Operation.get], ids=["p", "g"])
def check_values(request, pe, symmetric, stream, kernels, uses):
    if request.param is Operation.get:
        uses("g")

    def check(element, form, grid, block, count):
        uses(f"rocshmem_{element.name}_p")
        kernel = kernels.load("rma.hip", defines=defines_with(element))[f"values_{element.name}"]

        def launch(dest, source, target):
            arguments = request.param, form, pe.world, dest, source, count, target
            kernel(*arguments, grid=grid, block=block, stream=stream)

        check_ring(
            pe, symmetric, launch, request.param, grid * block * count, element.dtype, pe.world
        )

    return check


@cases("grid, block, count", swept((1, 1, 128), (1, 1024, 2), (8, 1, 32), (16, 128, 4)))
def test_single_values(check_values, grid, block, count):
    check_values(BY_NAME["char"], Form.created, grid, block, count)


@cases("form", [Form.plain, Form.team])
@cases("element", ALL)
def test_single_values_typed(check_values, element, form):
    check_values(element, form, 2, 33, 3)
