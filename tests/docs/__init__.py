"""What test_docs.py needs to run the manual's examples."""
