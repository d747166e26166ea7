"""The operations, one file per family, with each op's type, value and derivative side by side."""
