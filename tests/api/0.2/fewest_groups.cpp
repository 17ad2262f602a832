// The public names of: fewest_groups.
