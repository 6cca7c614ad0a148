"""Reading results: score tables, comparisons, chain features, error tables and chain diffs."""
