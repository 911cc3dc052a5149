"""What every route and form shares: keys, parsing, errors, paging and rates."""
