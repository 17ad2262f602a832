// Choosing a back end for each op.
