"""`set-image`: one value of a profile changes, and every other byte stays."""
