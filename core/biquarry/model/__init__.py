"""The types that pass between readers, miners, evaluators and the harness."""
