"""Profiles: their models, how they are read, and how their layers combine."""
