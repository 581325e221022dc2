"""A DataFrame → a frozen result of numbers. No figures, no templates, no wording."""
