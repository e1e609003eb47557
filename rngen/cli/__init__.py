"""One module per command: arguments, printing and exit codes."""
