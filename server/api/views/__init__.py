"""Routes. Each reads its input, calls one service or query, and shapes the answer."""
