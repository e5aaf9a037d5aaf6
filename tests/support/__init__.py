"""What Python tests share. `tests/run.py` puts `tests/` on the import path."""
