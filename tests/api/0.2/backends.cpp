// The public names of: backends.
