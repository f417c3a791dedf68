"""Git, whose command line says more than patterns can read."""
