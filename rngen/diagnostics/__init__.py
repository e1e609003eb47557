"""Findings, their places in source files, and the formats that report them."""
