import gzip
import hashlib
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from models import MnistLoader
from models.files import InputError
from models.mnist_loader import download, read_mnist

IMAGES, LABELS = np.arange(48, dtype="uint8").reshape(12, 2, 2), np.arange(12, dtype="uint8") % 3


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


FILES = {
    "train-images-idx3-ubyte": idx(IMAGES),
    "train-labels-idx1-ubyte": idx(LABELS),
    "t10k-images-idx3-ubyte": idx(IMAGES[:3]),
    "t10k-labels-idx1-ubyte": idx(LABELS[:3]),
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    ("rename", "pack"),
    [
        (str, bytes),
        ("{}.gz".format, gzip.compress),
        ("{}.gz".format, bytes),
        (lambda name: name.replace("-idx", ".idx").upper(), bytes),
        ("{0}/{0}".format, bytes),
    ],
)
def test_files_as_people_have_them(tmp_path, rename, pack):
    write(tmp_path, {rename(name): pack(content) for name, content in FILES.items()})
    train, valid, test = MnistLoader().load_data(tmp_path)
    assert_array_equal(train[0].get_value(), IMAGES[:10].reshape(10, 4) / 256)
    assert_array_equal(valid[1].eval(), LABELS[10:])
    assert test[1].dtype == "int32"


def test_the_environment_names_the_folder(tmp_path, monkeypatch):
    write(tmp_path / "mnist", FILES)
    monkeypatch.setenv("MINITHEANO_DATA", str(tmp_path))
    assert_array_equal(read_mnist()[0][1], LABELS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "has no train-images-idx3-ubyte"),
        (b"", "cut short"),
        (idx(IMAGES)[:-1], "cut short"),
        (gzip.compress(idx(IMAGES), mtime=0)[:-9], "cut short"),
        (b"<html>404 Not Found</html>", "not an IDX file of images"),
        (idx(LABELS), "not an IDX file of images"),
        (idx(IMAGES[:5]), "5 images, but .* 12 labels"),
        (idx(IMAGES[:, :1]), "2 pixels"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, message):
    files = FILES | {"train-images-idx3-ubyte": content}
    write(tmp_path, {name: data for name, data in files.items() if data is not None})
    with pytest.raises(InputError, match=message):
        read_mnist(tmp_path)


def test_a_download_is_checked_and_made_once(server):
    packed = {name: gzip.compress(content) for name, content in FILES.items()}
    write(server.folder, {f"{name}.gz": content for name, content in packed.items()})
    checksums = {name: f"md5:{hashlib.md5(data).hexdigest()}" for name, data in packed.items()}
    with pytest.raises(InputError, match="wrong checksum"):
        download(server.url, dict.fromkeys(FILES, "md5:0"))

    assert_array_equal(read_mnist(download(server.url, checksums))[0][1], LABELS)
    server.stop()
    assert_array_equal(read_mnist(download(server.url, checksums))[0][1], LABELS)


def test_no_network_says_what_to_do(server):
    server.stop()
    with pytest.raises(InputError, match="Check the network, or pass --data"):
        download(server.url)


def test_no_pooch_says_what_to_do(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "pooch", None)
    with pytest.raises(InputError, match="pip install pooch"):
        download(server.url)
