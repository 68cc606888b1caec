"""Typed signatures and docstrings, which `make api` writes from the declarations of the options."""
