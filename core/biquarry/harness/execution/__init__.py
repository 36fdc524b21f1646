"""Doing the runs, in monitored worker processes on this machine or on a Dask cluster.

`execute` hands the `jobs` to the `runner`, which looks up their `steps` in the `journal` and sends
the missing ones to a `pool` or a `cluster`. Either way, a `sandbox` does the step in a `worker`.
"""
