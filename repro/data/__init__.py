"""Corpora, mixing, downloads and the demo set."""
