"""A study's folder: its stored runs, and the tables and figures that are made from them."""
