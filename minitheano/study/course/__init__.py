"""The course, in which a student fills the gaps in a copy of `graph/`, and then of `transforms/`.

`stages.py` says where the gaps are, `skeleton.py` writes a student's folder, and `grader.py` checks
it. `pages/` and `folder/` are not modules of ours: they are copied into that folder. `hints.md` is
not copied, so that a student sees a hint only by asking for it.
"""
