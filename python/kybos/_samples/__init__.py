"""What `kybos._sample` is made of."""
