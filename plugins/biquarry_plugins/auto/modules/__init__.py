"""Modules: genes that follow one activity, each with noise of its own."""
