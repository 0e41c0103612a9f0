"""What every system uses: random numbers, due lists, frames, the clock, and jobs for threads."""
