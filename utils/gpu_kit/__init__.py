"""The script of `./dev gpu-kit`. It needs only the standard library."""
