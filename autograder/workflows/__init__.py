"""What the commands and the pages do. Only this layer knows the order of the stages."""
