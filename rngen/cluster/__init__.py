"""Everything that meets a live cluster, always through the user's own kubectl."""
