"""Find a data file: where the user says, in $MINITHEANO_DATA, or by one checksummed download."""

import os
from pathlib import Path

from ..files import InputError

GITHUB = "https://raw.githubusercontent.com/"
_COLIC = "pbharrin/machinelearninginaction/6d71774805b945016a57df97c2f59d8cf2b4b1fd/Ch05/"
TABLES = {  # each file's address, and its SHA-256
    "datatraining.txt": (
        f"{GITHUB}LuisM78/Occupancy-detection-data/ba2b1d7b53a71292ff61b867d3e16f0e539c7eb6/"
        "datatraining.txt",
        "b2c4d0ce2b9e4e453c476f7125ef31aeec2d1f5c7f5572d0e80de3df6521ab56",
    ),
    "horseColicTraining.txt": (
        f"{GITHUB}{_COLIC}horseColicTraining.txt",
        "06eb6b699cb486004f96c84ab1617bcd61aef8809fed0f0bb2db7ca4107c86e3",
    ),
    "horseColicTest.txt": (
        f"{GITHUB}{_COLIC}horseColicTest.txt",
        "19f500e0b2058d0815bb3a5bb35a6114968100110a5d9c5f4cc5742a62bf9768",
    ),
    "admissions.csv": (
        f"{GITHUB}udacity/deep-learning-v2-pytorch/c9404fc86181fc3f0906b368697268257f348535/"
        "intro-neural-networks/student-admissions/student_data.csv",
        "2f5dcda0e455631215709575cc2eede4e5fb4e94cda9c37dab54e26d79dcf8c2",
    ),
}


def find_table(name: str, given: str | Path | None = None) -> Path:
    """One of `TABLES`. `given` is that file under any name, or a folder that holds it."""
    advice = f"pass --data with the folder that holds {name}"
    place = given or os.environ.get("MINITHEANO_DATA")
    if not place:
        return fetch(*TABLES[name], name, advice)
    path = Path(place).expanduser()
    path = path / name if path.is_dir() else path
    if not path.exists():
        raise InputError(f"There is no file {path}. Add it, or {advice}.")
    return path


def fetch(url: str, checksum: str, name: str, advice: str) -> Path:
    """The file `name` in the user's cache. It is downloaded if it is not there, or not whole."""
    try:
        import pooch
    except ImportError:
        raise InputError(
            f"Downloading {name} needs pooch. Run `pip install pooch`, or {advice}."
        ) from None
    path = Path(pooch.os_cache("minitheano"), name)

    def download(url: str, file: str, cache: object) -> None:
        """Download the file. Report a failure here, or it would be taken for a wrong checksum."""
        try:
            pooch.HTTPDownloader()(url, file, cache)
            is_web_page = Path(file).read_bytes().lstrip().startswith(b"<")
            cause = "a web page came instead, as from a proxy or a login" if is_web_page else None
        except (OSError, ValueError) as error:  # its text may hold the proxy's password
            if getattr(error, "errno", None):  # a disk error: network errors have no errno
                raise
            status = getattr(getattr(error, "response", None), "status_code", "")
            cause = f"{type(error).__name__} {status}".strip()
        if cause:
            raise InputError(
                f"Cannot download {url} ({cause}). If you use a proxy, check its settings. "
                f"Check the network, or {advice}."
            ) from None

    try:
        pooch.retrieve(url, checksum, path.name, path.parent, downloader=download)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}. Mend that, or {advice}.") from None
    except ValueError:
        raise InputError(
            f"The download of {name} has the wrong checksum. Try again, or {advice}."
        ) from None
    return path
