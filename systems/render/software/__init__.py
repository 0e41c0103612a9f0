"""Drawing with kernels, into pixels that lie in main memory."""
