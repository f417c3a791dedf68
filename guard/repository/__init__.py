"""A git repository's state. Looking at one never changes it, and never runs a program that it configures."""

from guard.repository.repository import Repository, find_repository

__all__ = ["Repository", "find_repository"]
