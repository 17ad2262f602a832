// Plans with the fewest groups, against an exhaustive search.
