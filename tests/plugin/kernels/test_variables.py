"""A file's variables exist once, however many of its templates are instantiated later."""

import pytest

pytestmark = pytest.mark.pes(1)

# A declaration, and an expression for an int in it.
VARIABLES = {
    "plain": ("__device__ int g;", "g"),
    "static": ("static __device__ int g;", "g"),
    "anonymous": ("namespace { __device__ int g; }", "g"),
    "accented": ("__device__ int année;", "année"),
    "element": ("__device__ struct { char a; int b[9]; } g[3];", "g[2].b[5]"),
    "template": ("template <class T> __device__ T g;", "g<int>"),
    "in a function": ("__device__ int& g() { static int n; return n; }", "g()"),
    "by a pointer": ("__device__ int a[2]; __device__ int* g = a + 1;", "*g"),
    "by a table": ("__device__ int a, b; __device__ int* const g[] = {&a, &b};", "*g[threadIdx.x]"),
    "by its address": ("__device__ int g[4];", "*(int*)((size_t)&g[1] + 4)"),
}


@pytest.fixture
def read(device):
    def read(kernel):
        out = device.zeros(1, "i4")
        kernel(out)
        return int(out)

    return read


@pytest.mark.parametrize("name", VARIABLES)
def test_an_instance_shares_a_variable_with_earlier_kernels(kernels, read, name):
    declaration, g = VARIABLES[name]
    module = kernels.compile(f"""{declaration}
        __global__ void next(int* out) {{ *out = ++{g}; }}
        template <int step> __global__ void add(int* out) {{ *out = {g} += step; }}
    """)
    names = ("next", "add<10>", "next", "add<100>", "add<10>", "add< 5 + 5 >")
    assert [read(module[name]) for name in names] == [1, 11, 12, 112, 122, 132]


def test_instances_share_what_only_they_have(kernels, read):
    module = kernels.compile("""
        __device__ int total;
        template <class T> __device__ T calls;
        template <class T> __global__ void add(int* out) {
          static int* const places[] = {&total, &calls<decltype(int(T()))>};
          *out = (*places[threadIdx.x] += 10) + ++*places[threadIdx.x + 1];
        }
        __global__ void get(int* out) { *out = total; }
    """)
    assert [read(module[name]) for name in ("add<char>", "add<long>", "get")] == [11, 22, 20]


def test_a_pointer_to_a_variable_outlasts_the_next_instance(kernels, device, read):
    module = kernels.compile("""
        __device__ int g;
        __global__ void keep(int** place) { *place = &g; }
        __global__ void store(int** place) { **place = 5; }
        template <class T> __global__ void get(T* out) { *out = g; }
    """)
    place = device.zeros(1, "u8")
    module.keep(place)
    get = module["get<int>"]
    module.store(place)
    assert read(get) == 5


def test_two_builds_of_one_file_share_nothing(kernels, read):
    text = """
        template <class T> __device__ T g = FIRST;
        inline __device__ int& calls() { static int n; return n; }
        __global__ void next(int* out) { *out = ++g<int> + 100 * ++calls(); }
    """
    one, other = (kernels.compile(text, defines={"FIRST": first}) for first in (10, 20))
    assert [read(module.next) for module in (one, other, one)] == [111, 121, 212]


def test_the_kernels_of_a_large_file_share_its_variables(kernels, read):
    padding = "n = n * 1; " * 2000
    text = "".join(
        f"__global__ void add{n}(int* out) {{ int n = {n}; {padding} *out = g += n; }}"
        for n in range(1, 5)
    )
    module = kernels.compile(f"__device__ int g;\n{text}")
    assert [read(module[f"add{n}"]) for n in (4, 1, 3)] == [4, 5, 8]
    assert len({handle for _, handle in module._device._loaded.values()}) > 1
