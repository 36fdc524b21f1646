"""The plugin interfaces, the hooks that announce plugins, and the registry."""
