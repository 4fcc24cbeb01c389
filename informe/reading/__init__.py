"""The first step: turn files and frames, as people have them, into cases."""
