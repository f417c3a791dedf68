"""`guard audit --against`: what a change loosens."""
