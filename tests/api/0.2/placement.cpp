// The public names of: placement.
