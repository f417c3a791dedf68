"""SQL, read as far as is needed to say what a statement does."""
