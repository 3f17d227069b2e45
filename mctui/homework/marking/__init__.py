"""A whole class: a different sheet for each student, and the marks for what comes back."""
