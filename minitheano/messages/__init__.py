"""What tells a user about their graph in a few words: origins, short texts and error reports."""
