"""Each example imports this first, so that it finds the `models` folder beside `examples`."""

import sys
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parent.parent))
