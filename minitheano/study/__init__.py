"""Tools for looking at graphs: formulas, pictures, step-by-step explanations and the course.

The tools only read the *engine*, the part of minitheano that builds and runs graphs, which never
imports them. They have no derivative rules of their own, so they show what `grad` really does.

What a user calls:

    formula.py      `formula`: an expression as simplified mathematics, with the algebra in maths/
    explain.py      `explain`: differentiation line by line
    draw.py         `draw`: a picture of a graph
    text.py         `pp` and `debugprint`: a graph as plain text
    rewrites.py     `f.rewrites`: the rewrite rules that the compiler applied
    stages.py       `f.stages`: a function after each pass. compiler_page.py steps through them
    measure.py      `measure`: the flops, memory and time of a call
    tensorboard.py  `log_graph`: a graph for TensorBoard
    course/         the course, in which a student writes graph/

`explain` and `draw` pass a graph through these files, in this order:

    subject.py      turns the user's arguments into a program
    unroll.py       writes a short loop out, step by step
    trace.py        lists the moves of the forward and backward passes, with their numbers
    tangents.py     gives the trace *tangents*, the derivatives that forward mode carries
    board.py        writes each move as a line, `target = formula`

and then show the lines:

    picture.py      as boxes and arrows. labels.py fills the boxes, and canvas.py runs Graphviz
    slides.py       as that picture on a slide, or on one slide for each line
    page.py         beside that picture, on an HTML page that steps through them
    norms.py        as a plot of how a loop's adjoints vanish or explode

All the tools name variables with names.py, and print arrays with values.py. plot.py is the base
of the two plots.
"""
