"""The kernels, in packages by subject. Each imports only those below it."""
