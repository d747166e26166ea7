"""The compiler's rules, and what runs them. `transforms/rewriting.py` explains rules: start there.

    stability.py    rules for formulas that overflow, such as log(sigmoid(z)). `grad` uses them too
    simplify.py     rules that remove work, such as 1 * x
    match.py        the questions that a rule can ask about a variable
    engine.py       the rewriter, which keeps a record of the rules that fired
    guards.py       how a stable gradient stays right when `givens` replaces part of its formula

The rules that only tune the generated code are in `compiler/speed/`.
"""
