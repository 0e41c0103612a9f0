"""The benchmarks behind `acecs bench`. They reach the engine as a host does."""
