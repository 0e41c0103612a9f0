"""The rows behind the components, as kernels read them."""
