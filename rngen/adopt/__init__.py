"""Starting with rngen and living with it: scaffolds, import, diff and set-image."""
