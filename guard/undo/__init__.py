"""Keeps a copy of what a call would destroy and git could not restore, and brings it back."""
