"""From a profile to manifests: the plan, the templates and the output directory."""
