"""Random variables, whose draws equal those of Theano for the same seed.

An op must give the same result for the same inputs. So a draw takes the *state* of a generator as
an input, and gives two results: the next state, and the random values. The state is kept in a
shared variable, and each call of a compiled function replaces it by the next state. A *stream* is
the object whose methods, such as `normal`, set this up. Theano has two kinds:

    streams.py            `RandomStreams`, which uses NumPy's generator
    state.py                  that generator's state, as a shared variable
    sampling.py               the op that draws from it

    streams_mrg.py        `MRG_RandomStreams`, which uses the generator MRG31k3p
    mrg31k3p.py               that generator, and the op that draws uniform numbers from it
    from_uniform.py           other distributions, made from uniform numbers

    streams_format_1.py   only for opening old pickles of an `MRG_RandomStreams`
"""
