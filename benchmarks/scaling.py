"""How time and memory grow with the size of a graph, the length of a loop, and the calls made."""

import subprocess
import sys
import time
import tracemalloc

import numpy as np
from workloads import Engine, seg

import minitheano as theano
import minitheano.tensor as T


def seconds(action, rounds=3):
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(action):
    tracemalloc.start()
    action()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def import_ratio():
    timer = "import time; t = time.perf_counter(); import {}; print(time.perf_counter() - t)"
    best = {"minitheano": np.inf, "numpy": np.inf}
    for module in 15 * list(best):
        printed = subprocess.check_output([sys.executable, "-c", timer.format(module)])
        best[module] = min(best[module], float(printed))
    return best["minitheano"] / best["numpy"]


def compile_network(layers):
    h = x = T.matrix()
    weights = [theano.shared(np.eye(4)) for _ in range(layers)]
    for w in weights:
        h = T.tanh(T.dot(h, w) + 1)
    cost = (h**2).mean()
    steps = [(w, w - 0.1 * g) for w, g in zip(weights, T.grad(cost, weights), strict=True)]
    theano.function([x], cost, updates=steps)


def loop_of(length):
    xs, w = T.matrix(), theano.shared(0.1 * np.eye(32))
    hs, _ = theano.scan(lambda x, h: T.tanh(x + T.dot(h, w)), xs, T.zeros(32))
    f, data = theano.function([xs], T.grad(hs.sum(), w)), np.ones((length, 32))
    return lambda: f(data)


def growth_over_calls(calls):
    step = seg(Engine("minitheano"))
    tracemalloc.start()
    held = []
    for count in (1000, calls):
        for k in range(count):
            step(k)
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    return held[1] - held[0]


if __name__ == "__main__":
    short, long = loop_of(2000), loop_of(20_000)
    compiling = seconds(lambda: compile_network(1000)) / seconds(lambda: compile_network(100))
    print("\n| measure | result |\n|---|---|")
    print(f"| `import minitheano` over `import numpy` | {import_ratio():.2f} |")
    print(f"| compile time, 1,000 layers over 100 | {compiling:.1f} |")
    print(f"| scan time, 20,000 steps over 2,000 | {seconds(long) / seconds(short):.1f} |")
    print(f"| scan memory, the same | {peak_bytes(long) / peak_bytes(short):.1f} |")
    print(f"| memory gained over 100,000 calls | {growth_over_calls(100_000)} bytes |")
