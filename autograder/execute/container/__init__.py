"""The `container` sandbox: each notebook runs in a Docker or Podman container of its own."""
