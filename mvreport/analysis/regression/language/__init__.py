"""R's formula language: from its text to the columns of a design."""
