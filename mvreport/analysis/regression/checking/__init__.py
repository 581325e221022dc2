"""Whether a fitted model suits its data, and how well it predicts."""
