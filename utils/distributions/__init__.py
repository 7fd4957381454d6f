"""The parts of generate_distributions.py: a reader, and a writer for each language."""
