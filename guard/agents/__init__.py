"""One file per agent, holding all that is known of it. `registry` lists them."""
