"""Fields as pictures read them from history, a frame and a slab at a time."""
