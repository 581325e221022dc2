"""Report text and exhibits → a document → files; and checking files against a rebuild."""
