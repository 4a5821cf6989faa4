"""A fault names the first workgroup and thread that has it, however many run at once."""

KERNELS = """
    constexpr size_t mapped = 1 << 20;
    #define PLACE (blockIdx.x * 256 + threadIdx.y * 64 + threadIdx.x)
    __global__ void in_a_vector(size_t end, int* list) {
      ++((int*)(end - mapped))[PLACE + 1003];
    }
    __global__ void by_data(size_t end, int* list) {
      const int at = list[PLACE];
      list[PLACE] = 0;
      __syncthreads();
      ((int*)end)[at] = 1;
    }
    __global__ void same_load(size_t end, int* list) {
      list[PLACE] += 1;
      list[PLACE] *= *(int*)end;
      list[PLACE] += 2;
    }
    __global__ void same_division(size_t end, int* list) {
      const size_t rounds = 7 / (end % 4096);
      __syncthreads();
      for (size_t i = 0; i < rounds; ++i) list[-list[PLACE]] = 1, __syncthreads();
    }
"""
TESTS = """
    import ctypes, mmap

    @pytest.mark.pes(1)
    @pytest.mark.parametrize("name", ["in_a_vector", "by_data", "same_load", "same_division"])
    def test_it(pe, kernels, device, name):
        memory = mmap.mmap(-1, 4 << 20)
        end = ctypes.addressof(ctypes.c_char.from_buffer(memory)) + (1 << 20)
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(end), 3 << 20, 0)
        places = np.where(np.arange(1 << 19) < 300_001, -1, 5).astype("i4")
        kernels.load("faults.hip")[name](end, device.array(places), grid=2048, block=(64, 4))
        pe.synchronize()
"""


def test_a_fault_names_its_thread(project):
    lines = project.write("faults.hip", KERNELS).read_text().splitlines()
    project.tests(TESTS)
    cases = project.run("--rocshmem-backend=cpu", "--rocshmem-check=off").cases
    for name, place, statement in [
        ("in_a_vector", (1 << 18) - 1003, "++("),
        ("by_data", 300_001, "[at] = 1"),
        ("same_load", 0, "*="),
        ("same_division", 0, "7 /"),
    ]:
        [case] = (case for title, case in cases.items() if name in title)
        line = 1 + next(number for number, text in enumerate(lines) if statement in text)
        assert (
            f"block ({place // 256}, 0, 0), thread ({place % 64}, {place // 64 % 4}, 0)"
            in case.text
        )
        assert f"faults.hip:{line}\n" in case.text
