"""Typed signatures and docstrings, which `make generated` writes from the declarations of the options."""
