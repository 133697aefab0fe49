"""Statistics and tables of results, which plots and studies both build on."""
