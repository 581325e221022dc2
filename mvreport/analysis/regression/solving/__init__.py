"""Finding the estimates and their profile limits, as sums over blocks of rows."""
