"""The built-in miners, sources and readers. They use only the core's public names."""
