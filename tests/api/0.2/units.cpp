// The public names of: units.
