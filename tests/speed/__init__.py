"""Benchmarks. Run them with `python -m speed [NAME]...` in the tests folder."""
