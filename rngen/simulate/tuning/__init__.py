"""The search for the cheapest settings that meet the expectations of some scenarios."""
