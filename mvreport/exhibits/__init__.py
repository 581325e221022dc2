"""A result → named, format-neutral tables, figures and equations."""
