"""Short documents as text, Markdown or LaTeX."""
