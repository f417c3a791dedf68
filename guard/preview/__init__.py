"""What a policy would do, and what is wrong with it. Nothing is run, and nothing is logged."""
