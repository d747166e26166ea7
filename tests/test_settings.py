import pytest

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
