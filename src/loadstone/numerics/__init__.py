"""Arrays in, small result records out: all the mathematics and every kernel."""
