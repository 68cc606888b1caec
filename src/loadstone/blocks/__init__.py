"""One interface to all the rows, in memory or on Dask, and the threads that work through blocks of them."""
