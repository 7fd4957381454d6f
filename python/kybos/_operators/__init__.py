"""What `kybos.torch` and `kybos.jax` are built from."""
