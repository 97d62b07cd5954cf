"""The observers that turn the interpreter's events into findings and counters."""
