# No defaults at all. `rngen import` starts from it.
archetypes:
  bare: {}
