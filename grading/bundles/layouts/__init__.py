"""One reader for each layout. Each returns `Contents`, without attempts if the layout is absent."""
