import os

import pytest

import minitheano.tensor as T
from minitheano.legacy.python2.runtime.arithmetic import div
from minitheano.settings import Config, change_flags, config


def test_flags_are_read_as_theano_writes_them():
    flags = Config("mode=FAST_RUN, device=gpu0,floatX='float32',lib.cnmem=1,dnn.conv.algo_fwd=time")
    assert (flags.floatX, flags.device, flags.mode) == ("float32", "cpu", "FAST_RUN")
    assert flags.dnn.conv.algo_fwd == "time"


def test_ignored_settings_can_be_saved_changed_and_restored():
    flags = Config()
    assert (flags.optimizer, bool(flags.warn.subtensor_merge_bug)) == ("fast_run", False)
    flags.scan.allow_gc = True
    assert flags.scan.allow_gc is True
    with pytest.raises(AttributeError, match="floatX"):
        _ = flags.floatx


def test_change_flags_restores_even_after_an_error():
    with pytest.raises(KeyError), change_flags({"scan.allow_gc": True}, floatX="float32"):
        assert (config.floatX, config.scan.allow_gc) == ("float32", True)
        raise KeyError
    assert config.floatX == "float64" and not config.scan.allow_gc
    assert change_flags(floatX="float16")(lambda: config.floatX)() == "float16"


def test_a_bad_value_is_refused():
    with pytest.raises(ValueError, match="'off'"):
        Config("compute_test_value=on")


def test_int_division_governs_only_the_slash_of_python_2():
    n = T.lscalar("n")
    assert div(n, 2).eval({n: 7}) == 3
    with change_flags(int_division="floatX"):
        assert div(n, 2).eval({n: 7}) == 3.5
    with change_flags(int_division="raise"):
        assert (n / 2).eval({n: 7}) == 3.5
        with pytest.raises(TypeError, match="int_division"):
            div(n, 2)
    with pytest.raises(ValueError, match="int_division must be one of"):
        Config("int_division=floor")


def test_a_value_gets_the_type_of_its_setting():
    flags = Config("profile=False,scan.allow_gc=1,traceback.limit=20,lib.cnmem=.5,warn.round=False")
    assert flags.profile is False and flags.scan.allow_gc is True and flags.warn.round is False
    assert (flags.traceback.limit, flags.lib.cnmem) == (20, 0.5)
    flags.NanGuardMode.big_is_error = "false"
    assert flags.NanGuardMode.big_is_error is False
    with pytest.raises(ValueError, match=r"profile takes bool.*THEANO_FLAGS"):
        Config("profile=perhaps")


def test_quotes_protect_a_comma_and_a_flag_needs_a_value():
    flags = Config("gcc.cxxflags='-Wl,-rpath',,floatX=float16,floatX=float32,")
    assert (flags.gcc.cxxflags, flags.floatX) == ("-Wl,-rpath", "float32")
    with pytest.warns(UserWarning, match="'float32' in THEANO_FLAGS has no value"):
        Config("float32")


@pytest.mark.parametrize(
    "flag",
    [
        "cast_policy=numpy+floatX",
        "conv.assert_shape=True",
        "numpy.seterr_all=raise",
        "optdb.position_cutoff=1",
        "optimizer_requiring=stable",
    ],
)
def test_a_setting_that_would_change_a_result_is_refused(flag):
    name, value = flag.split("=")
    with pytest.raises(ValueError, match=f"{name}.*does not implement"):
        Config(flag)
    with pytest.raises(ValueError, match=name), change_flags({name: value}):
        pass


@pytest.mark.parametrize(
    "flag, meant",
    [
        ("floatx=float32", "floatX"),
        ("optimiser=None", "optimizer"),
        ("nanguardmode.big_is_error=False", "NanGuardMode.big_is_error"),
    ],
)
def test_a_misspelt_setting_gets_a_warning(flag, meant):
    with pytest.warns(UserWarning, match=f"Is it '{meant}'"):
        Config(flag)


def test_later_files_outrank_earlier_ones_and_flags_outrank_files(tmp_path, python):
    (tmp_path / ".theanorc").write_text("[global]\nfloatX = float16\nprofile = True\n")
    (tmp_path / "a").write_text("[global]\nfloatX = bad\noptimizer = merge\nmode = FAST_RUN\n")
    (tmp_path / "b").write_text("[global]\nfloatX = float32\nmode = DebugMode\n")
    code = "from minitheano import config as c; print(c.floatX, c.optimizer, c.mode, c.profile)"
    env = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path), "THEANO_FLAGS": "mode=Mode"}
    assert python("-c", code, env=env).stdout.split() == ["float16", "fast_run", "Mode", "True"]
    env["THEANORC"] = os.pathsep.join(["~/a", "absent", "b"])
    assert python("-c", code, env=env).stdout.split() == ["float32", "merge", "Mode", "False"]


def test_a_file_is_read_as_people_write_it(tmp_path):
    lines = [
        b"\xef\xbb\xbf[global]",
        b"# caf\xe9",
        b"floatx: 'float32'  # for the GPU",
        b"base_compiledir = /tmp/%(USER)s/100%",
        b"[NanGuardMode]",
        b"  big_is_error=False",
        b"  action=warn",
        b"[global]",
        b"device = cuda0",
    ]
    (tmp_path / "rc").write_bytes(b"\r\n".join(lines))
    flags = Config(files=[str(tmp_path / "rc")])
    assert (flags.floatX, flags.NanGuardMode.action) == ("float32", "warn")
    assert flags.NanGuardMode.big_is_error is False


@pytest.mark.parametrize("text", ["floatX = float32", "[global]\nfloatX = float", "[global]\nwhat"])
def test_a_faulty_file_is_named(tmp_path, text):
    (tmp_path / "my.rc").write_text(text)
    with pytest.raises(ValueError, match=r"my\.rc"):
        Config(files=[str(tmp_path / "my.rc")])
