"""The steps of the main job: read, prepare, mine and evaluate."""
