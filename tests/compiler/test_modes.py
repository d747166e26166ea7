import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import Mode, change_flags
from minitheano.compile import NanGuardMode
from minitheano.compiler.passes import COUNTERPARTS, PASSES, RULES


def is_stable(mode=None):
    x = T.dscalar("x")
    return theano.function([x], T.log(T.nnet.sigmoid(x)), mode=mode)(-1000) == -1000


@pytest.mark.parametrize(
    "flags, expected",
    [
        ({}, True),
        ({"mode": "FAST_COMPILE"}, False),
        ({"mode": Mode(optimizer=None)}, False),
        ({"optimizer": "None"}, False),
        ({"optimizer": "merge"}, False),
        ({"optimizer": "fast_compile"}, False),
        ({"optimizer": "o3"}, True),
        ({"optimizer": "None", "mode": "FAST_RUN"}, True),
        ({"optimizer_excluding": "fusion:stabilize"}, False),
        ({"optimizer_excluding": "fast_run"}, False),
        ({"optimizer_excluding": "logsigm_to_softplus"}, False),
        ({"optimizer_excluding": "local_log1p"}, True),
        ({"optimizer": "None", "optimizer_including": "stabilize"}, True),
        ({"optimizer": "None", "optimizer_including": "log_of_sigmoid"}, True),
        ({"optimizer": "None", "optimizer_including": "log_of_softmax"}, False),
        ({"optimizer": "fast_compile", "optimizer_including": "stabilize"}, True),
        ({"optimizer_excluding": "stabilize", "optimizer_including": "stabilize"}, False),
    ],
)
def test_the_settings_choose_the_passes_unless_a_mode_is_given(flags, expected):
    with change_flags(flags):
        assert is_stable() == expected
        assert is_stable("FAST_RUN")


def test_fast_compile_keeps_the_log_of_a_softmax_finite():
    z = T.dmatrix("z")
    f = theano.function([z], T.log(T.nnet.softmax(z)), mode="FAST_COMPILE")
    assert f([[0, 1000]]).tolist() == [[-1000, 0]]


@pytest.mark.parametrize("switch", [Mode.excluding, Mode.including])
@pytest.mark.parametrize(
    "name, meant",
    [("stabilise", "stabilize"), ("Inplace", "inplace"), ("log_of_sigmod", "log_of_sigmoid")],
)
def test_a_misspelt_pass_is_an_error(switch, name, meant):
    with pytest.raises(ValueError, match=f"nearest name is '{meant}'"):
        switch(Mode(), name)


def test_theanos_other_optimisations_may_be_named():
    names = "fusion gpu gpuarray cudnn conv_dnn conv_gemm scan scanOp_pushout_output ShapeOpt"
    names += (
        " specialize local_gpu_elemwise topo_constant_folding inplace_elemwise_opt merge2 BlasOpt"
    )
    assert Mode().excluding(*names.split()).excluded == set()


def test_each_counterpart_exists():
    assert set().union(*COUNTERPARTS.values()) <= set(PASSES).union(*RULES.values())


def test_what_cannot_be_honoured_is_refused():
    with pytest.raises(NotImplementedError, match="approximate"):
        Mode().including("local_ultra_fast_sigmoid")
    with pytest.raises(ValueError, match="fast_run"):
        Mode(optimizer="fastrun")
    with pytest.raises(TypeError, match="argument of its own"):
        Mode().excluding(["stabilize"])


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e11])
def test_the_guard_checks_inputs_and_shared_values(bad):
    x, w = T.dvector("x"), theano.shared(np.ones(2), "w")
    with change_flags(mode="NanGuardMode"):
        f = theano.function([x], x.argmax() + w.argmax())
    assert f([1, 2]) == 1
    with pytest.raises(AssertionError, match=r"^x holds"):
        f([1, bad])
    w.set_value([1, bad])
    with pytest.raises(AssertionError, match=r"^w holds"):
        f([1, 2])


def test_the_guard_follows_its_settings_and_tags():
    x = T.dscalar("x")
    big = x * 1e11
    with pytest.raises(AssertionError, match="beyond 1e"):
        theano.function([x], big, mode=NanGuardMode())(1)
    with change_flags({"NanGuardMode.big_is_error": False}):
        assert theano.function([x], big, mode=NanGuardMode())(1) == 1e11
    with change_flags({"NanGuardMode.action": "warn"}), pytest.warns(match="beyond 1e"):
        assert theano.function([x], big, mode=NanGuardMode())(1) == 1e11
    big.tag.nan_guard_mode_check = False
    assert theano.function([x], big, mode=NanGuardMode())(1) == 1e11


def test_debug_mode_stops_at_what_is_not_finite():
    x = T.dscalar("x")
    f = theano.function([x], T.log(x), mode="DebugMode")
    assert f(1e20) == np.log(1e20)
    with pytest.raises(AssertionError, match="NaN"):
        f(-1)
    with change_flags({"DebugMode.check_finite": False}):
        assert np.isnan(theano.function([x], T.log(x), mode="DebugMode")(-1))


def test_warn_float64_names_the_wide_variables():
    x, w = T.fvector("x"), theano.shared(1.0, "w")
    with change_flags(warn_float64="raise"):
        assert theano.function([x], x.mean() / 2)([1]) == 0.5
        with pytest.raises(TypeError, match=r"\[w, .*float64"):
            theano.function([x], x * w)
    with change_flags(warn_float64="warn"), pytest.warns(match="float64"):
        theano.function([x], x * w)


def test_the_profile_setting_is_the_default_of_the_argument():
    x = T.dscalar("x")
    with change_flags(profile=True):
        assert theano.function([x], -x).profile.calls == 0
        assert theano.function([x], -x, profile=False).profile is None
