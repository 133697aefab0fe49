"""Running the cells of a study, here or in other processes."""
