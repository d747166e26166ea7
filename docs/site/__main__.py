"""Build the site into site/. `make site` runs this, once it has fetched what the site loads."""

import argparse
import shutil
import tempfile
from pathlib import Path

from docs.site import bundle, manual

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only-playground", action="store_true", help="keep the other pages")
only_playground = parser.parse_args().only_playground
site = bundle.ROOT / "site"

# Sphinx leaves files beside its output, and a build that fails should leave the old site whole.
with tempfile.TemporaryDirectory() as scratch:
    new, old = Path(scratch, "site"), site
    if only_playground:
        old = site / "playground"
        bundle.build(new)
    else:
        manual.build(Path(scratch, "source"), new)
        bundle.build(new / "playground")
    shutil.rmtree(old, ignore_errors=True)
    shutil.copytree(new, old)
print(f"The site is in {site}. `make serve` serves it.")
