"""Doing the runs, in watched worker processes on this machine or on a Dask cluster."""
