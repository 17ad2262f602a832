// Units, copied producers, and values that are barred from boundaries.
