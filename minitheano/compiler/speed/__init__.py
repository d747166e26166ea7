"""The "speed" pass: what someone tuning NumPy by hand would do, as rules for any graph.

These run last, just before code is written, so their ops need no gradients.

    products.py       sum(x ** 2) as dot(x, x), and the cheapest place for a scalar factor
    signs.py          minus signs and scalar factors, moved to where they cost nothing
    indexing.py       indexing, and its gradients
    slices.py         slices that lie side by side, handled as one
    masks.py          a quicker switch(c, x, 0)
    crossentropy.py   the gradient of a softmax with its cross-entropy, in one step
"""

from minitheano.compiler.speed import crossentropy, indexing, masks, products, signs, slices

_RULES = [  # tried in this order
    indexing.cast_after_indexing,
    indexing.widen_indices,
    indexing.write_a_scalar,
    indexing.scatter_into_the_sum,
    slices.write_over_zeros,
    slices.gates_together,
    crossentropy.softmax_with_labels,
    crossentropy.softmax_with_targets,
    masks.mask_by_bits,
    signs.cancel_signs,
    signs.minus_outwards,
    signs.factor_outwards,
    products.power_by_products,
    products.solve_by_substitution,
    products.squares_by_dot,
    products.rows_by_dot,
    products.scale_inside,
    products.decay_by_a_factor,
]
SPEED_RULES = {rule.__name__: rule for rule in _RULES}
