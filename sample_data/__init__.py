"""Small examples; README.md gives the origin and licence of each."""
