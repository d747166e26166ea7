"""The names of the compiler's passes and rules, and what Theano's names mean here.

A *rule* swaps one small formula for a better one, such as log(1 + x) for log1p(x). A *pass* is one
kind of improvement, such as a whole table of rules. A user can switch off either by name, as in
`Mode().excluding("stabilize")`.
"""

import re
from collections.abc import Iterable, Mapping

from minitheano.compiler.rewrites.simplify import SIMPLIFICATION_RULES
from minitheano.compiler.rewrites.stability import STABILITY_RULES
from minitheano.compiler.speed import SPEED_RULES
from minitheano.transforms.rewriting import Rule

PASSES = (
    "stabilize",  # swaps a formula that can overflow for an equal one that cannot
    "simplify",  # removes work that changes nothing, such as 1 * x
    "merge",  # computes a repeated expression only once
    "speed",  # regroups operations, as someone tuning NumPy would
    "hoist",  # moves work out of a loop's step
    "sparse_updates",  # updates only those rows of a large table that change
    "inplace",  # lets a result overwrite an array that nothing will read again
    "inline",  # writes a scalar or a view, such as x.T, into the line of code that uses it
    "keep_memory",  # lets each call reuse the memory that the call before it freed
)

# The passes that consist of rules, each of which can be switched off alone.
RULES: dict[str, Mapping[str, Rule]] = {
    "stabilize": STABILITY_RULES,
    "simplify": SIMPLIFICATION_RULES,
    "speed": SPEED_RULES,
}

# Theano's optimisations that can change a result, and their counterparts here.
COUNTERPARTS = {
    "fast_run": PASSES,
    "fast_compile": ("merge", "log_of_softmax"),
    "canonicalize": ("simplify",),
    "local_exp_over_1_plus_exp": ("sigmoid_by_hand",),
    "local_expm1": ("exp_minus_one", "one_minus_exp"),
    "local_inv_1_plus_exp": ("sigmoid_by_hand",),
    "local_log1p": ("log_of_one_plus",),
    "local_log_sum_exp": ("log_of_sum_of_exp",),
    "local_logsoftmax": ("log_of_softmax",),
    "log1msigm_to_softplus": ("log_of_one_minus_sigmoid",),
    "log1pexp_to_softplus": ("log_of_one_plus_exp",),
    "logsigm_to_softplus": ("log_of_sigmoid",),
}
# Theano can be asked to replace the sigmoid by a rough, quick curve. We cannot.
APPROXIMATIONS = ("local_ultra_fast_sigmoid", "local_hard_sigmoid")

# Theano has several hundred other optimisations, with no counterpart here. This regular expression
# recognises their names, so that they are accepted while a misspelling is refused.
OTHERS_OF_THEANO = r"""(?x)
      (local|scan|gpu|cudnn|conv|magma|blas|c_blas|inplace|random|remove|crossentropy)(_\w+)?
    | scan[Oo]p_\w+ | gpua\w+ | conv[23]d\w* | merge[\d.]+ | \w+_(opts?|optimizer|fusion|db)
    | \w*constant_folding\w* | \w+_(blas|blas_destructive) | ([A-Z][a-z]+){2,}\w*
    | specialize | specialize_device | uncanonicalize | useless | unsafe | stable | fusion | xent
    | fast_compile_gpu | cxx_only | more_mem | last | add_destroy_handler | alloc_empty_to_zeros
    | inline_ofg_expansion | log1p_neg_sigmoid,? | (pre_local|graph_merge)_\w+ | Canonizer | \w+DB
"""


def our_names(names: Iterable[str]) -> list[str]:
    """The passes and rules that `names` stand for. A name that nobody knows is an error."""
    known = set(PASSES).union(*RULES.values())
    ours: list[str] = []
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"Give the name of each pass as an argument of its own, not {name!r}.")
        if name in known or name in COUNTERPARTS:
            ours += COUNTERPARTS.get(name, [name])
        elif not re.fullmatch(OTHERS_OF_THEANO, name):
            import difflib  # here, to keep `import minitheano` quick

            (nearest,) = difflib.get_close_matches(name, [*known, *COUNTERPARTS], n=1, cutoff=0)
            raise ValueError(
                f"There is no pass or rule {name!r}. The nearest name is {nearest!r}, "
                f"and the passes are {', '.join(PASSES)}."
            )
    return ours


def left_out_by(optimizer: str | None) -> set[str]:
    """The passes and rules to leave out for one of Theano's optimisers, such as "fast_compile"."""
    if optimizer in ("fast_run", "o4", "o3", "unsafe", "stabilize"):
        return set()
    if optimizer in ("fast_compile", "o2", "o1", "fast_run_stable"):
        return set(STABILITY_RULES).difference(COUNTERPARTS["fast_compile"])
    if optimizer in ("merge", "None", None):
        return set(PASSES) - {optimizer}
    raise ValueError(
        f"optimizer is 'fast_run', 'fast_compile', 'merge' or None, not {optimizer!r}."
    )
