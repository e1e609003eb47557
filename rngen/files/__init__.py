"""Reading and writing files and YAML, within stated limits."""
