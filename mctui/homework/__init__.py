"""Values from given episodes: worked solutions, checking answers, and worksheets."""
