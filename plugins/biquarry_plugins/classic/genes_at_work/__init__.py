"""Genes@Work, which finds genes that mark some samples of a class."""
