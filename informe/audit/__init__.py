"""What makes a report one to sign: criteria, comparison with the last, provenance and verification."""
