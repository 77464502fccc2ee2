"""What an evaluation keeps, and its file format."""
