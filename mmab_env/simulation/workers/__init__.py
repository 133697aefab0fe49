"""Other threads and processes, and what is sent to them."""
