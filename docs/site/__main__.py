"""Build the site into site/. `make site` runs this, once it has fetched what the site loads."""

import argparse
import shutil
import tempfile
from pathlib import Path

from docs.site import bundle, manual

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only-playground", action="store_true", help="keep the other pages")
site = bundle.ROOT / "site"
only_playground = parser.parse_args().only_playground

with tempfile.TemporaryDirectory() as scratch:
    if not only_playground:
        shutil.rmtree(site, ignore_errors=True)
        manual.build(Path(scratch), site)
    shutil.rmtree(site / "playground", ignore_errors=True)
    bundle.build(site / "playground")
print(f"The site is in {site}. `make serve` serves it.")
