"""Works out what a text filter would print, without running it, and which characters of that are a secret's.

Each model knows the common uses of its program, and raises `UnmodelledError` for any other.
"""
