"""Import `graph/` alone, and then all the rest. Its classes must be the same before and after."""

import pickle
import sys
from importlib.util import find_spec, module_from_spec

spec = find_spec("minitheano")
package = sys.modules["minitheano"] = module_from_spec(spec)  # its __init__.py has not run yet
__import__("minitheano.graph")


def members():
    return {
        (kind.__qualname__, name): member
        for module_name, module in sys.modules.items()
        if module_name.startswith("minitheano.graph.")
        for kind in vars(module).values()
        if isinstance(kind, type) and kind.__module__ == module_name
        for name, member in vars(kind).items()
    }


before = members()
assert ("Variable", "__add__") in before and "minitheano.ops" not in sys.modules
spec.loader.exec_module(package)
package.install_as_theano()
x = package.tensor.dmatrix("x")
pickle.dumps(package.function([x], package.grad(x.reshape(-1).std(), x)))
after = members()
assert after.keys() == before.keys(), after.keys() ^ before.keys()
assert all(after[key] is before[key] for key in before)
print("untouched")
