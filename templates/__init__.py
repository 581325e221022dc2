"""The wording of the built-in reports and the layout of each output format."""
