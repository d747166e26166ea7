"""What makes a function stable and fast: rewrites, scheduling, buffers and the code for them."""
