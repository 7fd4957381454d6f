"""What `kybos.torch` and `kybos.jax` share. It imports neither framework."""
