"""Random kernels without races, whose results do not depend on how their threads are run."""

import random

_FRAME = """
(unsigned* out, const unsigned* in, unsigned* total, Given given) {{
  __shared__ unsigned tile[1024], count;
  extern __shared__ unsigned pairs[];
  const unsigned size = blockDim.x * blockDim.y * blockDim.z;
  const unsigned t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned group = blockIdx.y * gridDim.x + blockIdx.x, g = group * size + t;
  unsigned a = in[g], b = t, u = given.seed + group, own[4] = {{1, 2, t, a}};
  double real = t;
  tile[t] = pairs[t] = g;
  if (t == 0) count = pairs[size] = 0;
  __syncthreads();
  {statements}
  out[g] += a + 3 * b + 5 * u + unsigned(real);
}}
"""
PRELUDE = "struct Given { char unused; unsigned seed, rounds; };\n"


class Program:
    def __init__(self, seed):
        self._random, self._loops = random.Random(seed), 0
        self._steps_in_waves = self._random.random() < 0.5
        self._follows_data = self._random.random() < 0.4
        self.text = _FRAME.format(statements=self._block(3, [], apart=False))

    def _block(self, depth, counters, apart):
        count = self._random.randint(1, 2 + depth)
        return "\n".join(self._statement(depth, counters, apart) for _ in range(count))

    def _number(self, counters, varying):
        names = ["given.seed", "group", *counters * 2]
        if varying:
            names = ["t", "threadIdx.x", "threadIdx.y + g", "__lane_id()"]
            names += ["a"] * (self._follows_data and not counters)
        return f"({self._random.choice(names)} + {self._random.randrange(9)})"

    def _condition(self, counters, varying):
        test = self._random.choice(["% 2", "% 3 == 0", "% 64 < 20", "% 7 != 1", "> 40"])
        return f"({self._number(counters, varying)} + {self._number(counters, False)}) {test}"

    def _statement(self, depth, counters, apart):
        choose, varying = self._random.choice, self._random.random() < 0.4
        if not depth or self._random.random() < 0.55:
            return choose(self._simple_statements(counters, apart))
        condition, number = self._condition(counters, varying), self._number(counters, varying)
        self._loops += 1
        i = f"i{self._loops}"

        def inner(*more):
            return self._block(depth - 1, [*counters, *more], apart or varying)

        return choose(
            [
                lambda: f"if ({condition}) {{\n{inner()}\n}}",
                lambda: f"if ({condition}) {{\n{inner()}\n}} else {{\n{inner()}\n}}",
                lambda: f"for (unsigned {i} = 0; {i} < {number} % 4; ++{i}) {{\n{inner(i)}\n}}",
                lambda: f"for (unsigned {i} = given.rounds; {i}--;) {{\n{inner(i)}\n}}",
                lambda: (
                    f"{{ unsigned {i} = 0; do {{\n{inner(i)}\n}} while (++{i} < {number} % 3); }}"
                ),
                lambda: (
                    f"switch ({number} % 4) {{ case 0: {{\n{inner()}\n}} case 2: b ^= 9; break;"
                    f" case 1: {{\n{inner()}\n}} }}"
                ),
                lambda: f"if ({condition}) goto {i};\n{{ {inner()} }}\n{i}:;",
            ]
        )()

    def _simple_statements(self, counters, apart):
        same, any_ = self._number(counters, False), self._number(counters, True)
        rarely = f"{self._condition(counters, True)} && {self._condition(counters, False)}"
        statements = [
            f"a = a * 3 + b + {same};",
            "{ const unsigned old = a; a = b; b = old; }",
            f"u = u * 5 + {same};",
            f"b += in[{any_} % size];",
            "out[g] = out[g] * 7 + a + u;",
            f"own[{any_} % 4] += a; b += own[{same} % 4];",
            "real = real / 2 + b % 8;",
            f"if ({rarely}) {{ out[g] += a + u; return; }}",
        ]
        if counters:
            leaving = self._condition(counters, self._random.random() < 0.3)
            statements.append(f"if ({leaving}) {self._random.choice(['break', 'continue'])};")
        if not apart or self._random.random() < 0.05:
            exchange = f"tile[t] = a; __syncthreads(); b += tile[(t + {same}) % size];"
            statements += [f"{exchange} __syncthreads();"] * 3
            statements.append("__syncthreads(); a += count; __syncthreads();")
        if self._steps_in_waves:
            step = "__threadfence_block();"
            statements += (
                f"{step} pairs[t] = a; {step} b += pairs[t ^ 1]; {step}",
                "atomicAdd(total, a);",
            )
            statements.append("atomicAdd(&count, b);")
        return statements
