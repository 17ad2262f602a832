// A plan as steps that run in order, with no functions.
