"""The kernel decorator, and the only compiled code that kernels in other files may call."""
